"""Saves, loads and runs the grammar tagger.

It reads the bare pretrained encoder, without any adapter. So it serves every parser that is an
adapter on the same backbone, however that parser was fine-tuned.
"""

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import jax
import numpy as np
from etils import epath
from flax.traverse_util import flatten_dict, unflatten_dict

from amrjax.config.model import ModelSettings
from amrjax.decoding.shapes import round_up
from amrjax.features.pieces import END, PAD
from amrjax.graphs.example import Span
from amrjax.graphs.grammar import Tags, from_classes
from amrjax.models.interface import Sizes
from amrjax.models.network import Params
from amrjax.models.tagger import TaggerHead, encode_subwords, tag_subwords
from amrjax.models.transformer_encoder import TransformerEncoder
from amrjax.runtime.compilation import enable_compilation_cache
from amrjax.runtime.forking import require_unforked
from amrjax.runtime.programs import run_compiled
from amrjax.storage.catalogue import BUILT_IN
from amrjax.storage.manifest import ModelInfo
from amrjax.storage.weights_cache import cached_weights
from amrjax.storage.weights_file import read_weights, write_weights

BUILT_IN_TAGGERS = sorted(map(epath.Path, BUILT_IN.glob("taggers/*.safetensors")))
_SHORTEST = 32
_POSITIONS_ON_A_CPU, _POSITIONS_ON_AN_ACCELERATOR = 256, 8_192  # In one batch.
_ONE_BY_ONE = 4  # A job of up to this many sentences has batches of one row, as in search.


class FrozenEncoder:
    """The tokeniser, the embeddings and the first layers of a model's pretrained encoder."""

    def __init__(self, info: ModelInfo, layers: int) -> None:
        key = "tagger", info.backbone.frozen_checksum, layers
        table, params = cached_weights(key, lambda: _first_layers(info, layers))
        architecture = info.backbone.architecture(ModelSettings(dtype="float32"))
        self.checksum, self.layers = info.backbone.frozen_checksum, layers
        self._module = TransformerEncoder(
            dataclasses.replace(architecture, layers=layers), Sizes(0)
        )
        self._pieces, self._table = info.vocabulary.pieces, table
        self._params = jax.device_put(params)

    def positions(self, sentence: str, words: Sequence[Span]) -> list[int | None]:
        """Returns the position of each word's last subword, or None for a span that has none."""
        return [x[-1] if x else None for x in self._pieces.token_positions(sentence, words)]

    def states(self, sentences: Sequence[str]) -> list[np.ndarray]:
        """Returns the states of each sentence's subwords, on which a head is trained."""
        return self.run(encode_subwords, sentences, {})

    def run(
        self,
        function: Callable[..., tuple],
        sentences: Sequence[str],
        static: Mapping[str, Hashable],
        **arrays: Any,
    ) -> list[np.ndarray]:
        """Runs a function of `models/tagger.py`, and returns its result for each sentence."""
        require_unforked()
        static = {"encoder": self._module, **static}
        program = functools.partial(run_compiled, function, static, store=True, **arrays)
        subwords = [[*self._pieces.encode(sentence), END] for sentence in sentences]
        results: dict[int, np.ndarray] = {}
        for members, shape in _batches(list(map(len, subwords))):
            ids = np.full(shape, PAD)
            for row, index in enumerate(members):
                ids[row, : len(subwords[index])] = subwords[index]
            (output,) = program(frozen=self._params, embedded=self._table[ids], mask=ids != PAD)
            results |= dict(zip(members, np.asarray(output), strict=False))
        return [results[index][: len(x)] for index, x in enumerate(subwords)]


def _first_layers(info: ModelInfo, layers: int) -> list[Any]:
    """Returns the embeddings of a model's backbone, and its encoder's first layers."""
    (side,), weights = info.settings.model.encoders, info.pretrained_weights()
    whole = unflatten_dict(weights, sep="/")[f"{side}_encoder"]
    params = {
        "positions": whole["positions"],
        "layers": jax.tree.map(lambda x: x[:layers].copy(), whole["layers"]),
        # The next layer's norm, which scales down the few dimensions that are very large.
        "norm": {"scale": whole["layers"]["norm"]["scale"][layers]},
    }
    return [weights["pieces/table"], params]


@dataclasses.dataclass(frozen=True)
class Tagger:
    """Tags words with their tense, aspect, voice, number and definiteness."""

    encoder: FrozenEncoder
    params: Params

    def tag(self, sentences: Sequence[str], words: Sequence[Sequence[Span]]) -> list[list[Tags]]:
        """Returns the features of each given word of each sentence, such as `("past", "passive")`.

        A word that is no noun, verb or predicate has none. A span of several words, such as
        "sheep-dogs", has the features of the last. The spans need not cover the sentence.
        """
        head = TaggerHead(len(self.params["norm"]["scale"]))
        classes = self.encoder.run(tag_subwords, sentences, {"head": head}, params=self.params)
        positions = (self.encoder.positions(*x) for x in zip(sentences, words, strict=True))
        return [
            [() if n is None else from_classes(by_subword[n]) for n in of_words]
            for by_subword, of_words in zip(classes, positions, strict=True)
        ]


def _batches(lengths: Sequence[int]) -> list[tuple[list[int], tuple[int, int]]]:
    """Returns the members and the shape of each batch. A job has one shape for each length."""
    on_a_cpu = jax.default_backend() == "cpu"
    positions = _POSITIONS_ON_A_CPU if on_a_cpu else _POSITIONS_ON_AN_ACCELERATOR
    groups, batches = defaultdict[int, list[int]](list), []
    for index, length in enumerate(lengths):
        groups[round_up(length, _SHORTEST)].append(index)
    for size, members in groups.items():
        rows = 1 if len(lengths) <= _ONE_BY_ONE else max(positions // size, 1)
        batches += [(members[n : n + rows], (rows, size)) for n in range(0, len(members), rows)]
    return batches


def save_tagger(path: epath.Path, tagger: Tagger) -> None:
    """Writes the head's weights in float16, and names the encoder that they were trained on."""
    arrays = flatten_dict(jax.tree.map(lambda x: np.asarray(x, np.float16), tagger.params), sep="/")
    metadata = {"frozen_checksum": tagger.encoder.checksum, "layers": str(tagger.encoder.layers)}
    write_weights(path, arrays, metadata)


def read_tagger(path: epath.Path, info: ModelInfo) -> Tagger | None:
    """Reads a tagger, or returns None unless the model is an adapter on the tagger's backbone."""
    require_unforked()
    arrays, metadata = read_weights(path)
    if metadata.get("frozen_checksum") != info.backbone.frozen_checksum:
        return None
    enable_compilation_cache()
    params = unflatten_dict({name: x.astype(np.float32) for name, x in arrays.items()}, sep="/")
    return Tagger(FrozenEncoder(info, int(metadata["layers"])), jax.device_put(params))


def load_tagger(info: ModelInfo) -> Tagger | None:
    """Returns the built-in tagger of an adapter's backbone, if it has one. It is loaded once."""
    if (checksum := info.backbone.frozen_checksum) not in _loaded:
        taggers = (read_tagger(path, info) for path in BUILT_IN_TAGGERS)
        _loaded[checksum] = next(filter(None, taggers), None)
    return _loaded[checksum]


_loaded: dict[str, Tagger | None] = {}
