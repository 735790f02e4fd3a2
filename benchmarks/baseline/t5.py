"""The T5 baselines: `transformers`, with `peft` for adapters, and search in CTranslate2."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from jaxtyping import ArrayLike, Float, Int
from torch import Tensor

from amrjax.config.settings import Settings
from amrjax.features.batch import Batch, Features, collate
from amrjax.features.pieces import PAD
from benchmarks.baseline.running import DEVICE

Search = Callable[[Sequence[Features]], list[list[int]]]
_ROWS, _IGNORED = 32, -100

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


class T5Baseline:
    """A pretrained T5 in other libraries. `rows` maps amrjax's subword ids to T5's.

    Its searches expect inputs sorted by length, and write exactly `length` subwords.
    """

    def __init__(self, settings: Settings, rows: list[int]) -> None:
        self._settings, self._rows = settings, np.array(rows)
        self._model: Any = transformers.T5ForConditionalGeneration.from_pretrained(
            settings.model.pretrained, dropout_rate=settings.model.dropout
        )
        if rank := settings.model.adapter_rank:
            import peft

            adapters = peft.LoraConfig(r=rank, lora_alpha=rank, target_modules="all-linear")
            self._model = peft.get_peft_model(self._model, adapters)
        self._model.to(DEVICE)

    def trainer(self) -> Callable[[Batch], Float[Tensor, ""]]:
        """Returns a training step with gradient clipping and fused AdamW."""
        model, s = self._model.train(), self._settings.optimiser
        trained = [x for x in model.parameters() if x.requires_grad]
        adam = torch.optim.AdamW(trained, 1e-5, (s.beta1, s.beta2), fused=True)

        def update(batch: Batch) -> Float[Tensor, ""]:
            labels, real = self._ids(batch.target)
            with self._precision():
                loss = model(*self._ids(batch.nodes), labels=labels.where(real, _IGNORED)).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained, s.clip_norm, foreach=True)
            adam.step()
            adam.zero_grad()
            return loss.detach()

        return update

    def search(self, length: int) -> Search:
        """Returns a beam search that uses `transformers`."""
        options = {"num_beams": self._settings.search.beam}
        options |= {"min_new_tokens": length, "max_new_tokens": length}

        @torch.inference_mode()
        def run(inputs: Sequence[Features]) -> list[list[int]]:
            hypotheses = []
            for start in range(0, len(inputs), _ROWS):
                ids, mask = self._ids(collate(inputs[start : start + _ROWS]).nodes)
                with self._precision():
                    generated = self._model.eval().generate(ids, attention_mask=mask, **options)
                hypotheses += generated[:, 1:].tolist()
            return hypotheses

        return run

    def ctranslate2(self, length: int, int8: bool = False) -> Search:
        """Returns a beam search that uses CTranslate2, with the run's dtype or with int8."""
        import ctranslate2

        name, folder = self._settings.model.pretrained, Path(tempfile.mkdtemp())
        ctranslate2.converters.TransformersConverter(name).convert(str(folder), force=True)
        translator = ctranslate2.Translator(
            str(folder),
            DEVICE,
            compute_type="int8" if int8 else self._settings.model.dtype,
            intra_threads=torch.get_num_threads(),
        )
        shutil.rmtree(folder)
        pieces: Any = transformers.AutoTokenizer.from_pretrained(name)

        def run(inputs: Sequence[Features]) -> list[list[int]]:
            hypotheses = translator.translate_batch(
                [pieces.convert_ids_to_tokens(self._rows[x["nodes"]].tolist()) for x in inputs],
                max_batch_size=_ROWS,
                beam_size=self._settings.search.beam,
                min_decoding_length=length,
                max_decoding_length=length,
            )
            return [pieces.convert_tokens_to_ids(x.hypotheses[0]) for x in hypotheses]

        return run

    def _ids(self, amrjax_ids: Int[ArrayLike, "batch length"] | None) -> tuple[Tensor, Tensor]:
        """Returns T5's ids for a batch of amrjax's, and the mask of those that are not padding."""
        real = (ids := np.asarray(amrjax_ids)) != PAD
        return torch.tensor(self._rows[ids] * real).to(DEVICE), torch.tensor(real).to(DEVICE)

    def _precision(self) -> torch.autocast:
        return torch.autocast(DEVICE, torch.bfloat16, self._settings.model.dtype == "bfloat16")
