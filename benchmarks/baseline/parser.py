"""A parser's own weights in `transformers` and in CTranslate2, with the parser's own ids."""

import tempfile
from collections.abc import Sequence
from typing import Any

import ctranslate2
import numpy as np
import tokenizers
import torch
import transformers
from flax.traverse_util import flatten_dict

from amrjax.backbones.t5.architecture import T5Architecture
from amrjax.backbones.t5.weights import layer_names
from amrjax.decoding.search import length_limit
from amrjax.features.batch import Features, Lengths, collate
from amrjax.features.pieces import END, PAD, START, UNKNOWN
from amrjax.storage.trained_model import TrainedModel
from benchmarks.baseline.t5 import Search

_ROWS = 32


class ParserBaseline:
    """Searches as the parser does, but without its grammar. Inputs must be sorted by length."""

    def __init__(self, parser: TrainedModel) -> None:
        weights, self._search = _renamed_weights(parser), parser.settings.search
        config = transformers.T5Config.from_pretrained(
            parser.settings.model.pretrained,
            vocab_size=len(weights["shared"]),
            pad_token_id=PAD,
            eos_token_id=END,
            decoder_start_token_id=START,
        )
        self._model: Any = transformers.T5ForConditionalGeneration(config).eval()
        with torch.no_grad():
            for name, values in self._model.named_parameters():
                values.copy_(torch.tensor(weights[name.removesuffix(".weight")]))

    @torch.inference_mode()
    def transformers(self, inputs: Sequence[Features]) -> list[list[int]]:
        """Returns the best ids for each input, as `transformers` finds them."""
        best = []
        for start in range(0, len(inputs), _ROWS):
            ids = torch.tensor(collate(batch := inputs[start : start + _ROWS]).source).long()
            options = {"num_beams": self._search.beam, "max_new_tokens": self._limit(batch)}
            best += self._model.generate(ids, attention_mask=ids != PAD, **options)[:, 1:].tolist()
        return [x[: [*x, END].index(END)] for x in best]

    def ctranslate2(self, dtype: str) -> Search:
        """Returns a beam search that uses CTranslate2, in `float32` or in `int8`."""
        # CTranslate2 reads and writes strings, so each id is spelled as its number.
        spellings = {str(x): x for x in range(self._model.config.vocab_size)}
        tokeniser = transformers.PreTrainedTokenizerFast(
            tokenizer_object=tokenizers.Tokenizer(tokenizers.models.WordLevel(spellings)),
            pad_token=str(PAD),
            eos_token=str(END),
            unk_token=str(UNKNOWN),
        )
        with tempfile.TemporaryDirectory() as source, tempfile.TemporaryDirectory() as converted:
            self._model.save_pretrained(source)
            tokeniser.save_pretrained(source)
            ctranslate2.converters.TransformersConverter(source).convert(converted, force=True)
            threads = torch.get_num_threads()
            translator = ctranslate2.Translator(
                converted, compute_type=dtype, intra_threads=threads
            )

        def run(inputs: Sequence[Features]) -> list[list[int]]:
            results = translator.translate_batch(
                [[*map(str, x["source"])] for x in inputs],
                max_batch_size=_ROWS,
                beam_size=self._search.beam,
                max_decoding_length=self._limit(inputs),
            )
            return [[*map(int, x.hypotheses[0])] for x in results]

        return run

    def _limit(self, inputs: Sequence[Features]) -> int:
        return max(length_limit(Lengths.of(x), self._search) for x in inputs)


def _renamed_weights(parser: TrainedModel) -> dict[str, np.ndarray]:
    """Returns a parser's weights under Hugging Face's names. Its symbols follow its subwords."""
    ours, architecture = flatten_dict(parser.params, sep="/"), parser.network.settings
    assert isinstance(architecture, T5Architecture)
    symbols = ours["symbols/table"] * architecture.symbol_scale
    theirs = {"shared": np.concatenate([ours["pieces/table"], symbols])}
    for our_stack, stack in [("source_encoder", "encoder"), ("decoder", "decoder")]:
        theirs[f"{stack}.final_layer_norm"] = ours[f"{our_stack}/norm/scale"]
        positions = f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias"
        theirs[positions] = ours[f"{our_stack}/positions/table"]
        for part, name in layer_names(stack == "decoder", architecture.shape).items():
            for n, values in enumerate(np.asarray(ours[f"{our_stack}/layers/{part}"])):
                theirs[f"{stack}.block.{n}.layer.{name}"] = values.T
    return {name: np.asarray(x) for name, x in theirs.items()}
