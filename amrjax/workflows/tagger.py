"""Trains a grammar tagger for the backbone of a parser."""

import logging
from collections.abc import Sequence

import numpy as np
import safetensors.numpy

from amrjax.formats.treebank import TaggedSentence
from amrjax.models.tagger import TaggerHead
from amrjax.runtime.cache import cache_dir, code_version, content_key
from amrjax.runtime.cache_entries import remembered
from amrjax.runtime.compilation import enable_compilation_cache
from amrjax.storage.manifest import ModelInfo
from amrjax.storage.tagger import FrozenEncoder, Tagger
from amrjax.training.tagger import TaggerExample, train_head

log = logging.getLogger(__name__)
_CODE = (("models", "backbones"), ())


def train_tagger(
    info: ModelInfo,
    sentences: Sequence[TaggedSentence],
    *,
    layers: int = 2,
    width: int = 128,
    epochs: int = 6,
    seed: int = 0,
) -> Tagger:
    """Returns a tagger for the backbone of an adapter. The defaults are the built-in tagger's.

    Args:
        info: The adapter, whose own weights are not used.
        sentences: The training data.
        layers: The number of the encoder's layers to run, which must be fewer than it has.
        width: The width of the head.
        epochs: The number of passes over the data.
        seed: The seed of the initial weights, the order of the data, and dropout.
    """
    enable_compilation_cache()
    encoder = FrozenEncoder(info, layers)
    examples = [
        TaggerExample.of(states, encoder.positions(x.text, x.words), x.tags)
        for states, x in zip(_states(encoder, [x.text for x in sentences]), sentences, strict=True)
    ]
    return Tagger(encoder, train_head(TaggerHead(width), examples, epochs, seed))


def _states(encoder: FrozenEncoder, texts: Sequence[str]) -> list[np.ndarray]:
    """Returns each sentence's encoder states in float16, from the cache if they are there."""
    key = content_key(code_version(*_CODE), encoder.checksum, encoder.layers, texts)

    def encode() -> bytes:
        log.info("Encoding %d sentences", len(texts))
        states = enumerate(encoder.states(texts))
        return safetensors.numpy.save({str(n): x.astype(np.float16, "C") for n, x in states})

    arrays = safetensors.numpy.load(remembered(cache_dir("tagger_states") / key, encode))
    return [arrays[str(n)] for n in range(len(texts))]
