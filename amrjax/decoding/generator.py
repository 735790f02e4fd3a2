"""From features to sentences, by beam search."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import Array, Bool, Int

from amrjax.decoding.batching import SHORTEST, in_batches, round_up
from amrjax.decoding.beam import Growth, Hypotheses, beam_search
from amrjax.decoding.steering import Demands
from amrjax.features.batch import Batch, Features, Lengths, collate, only_inputs
from amrjax.features.buckets import Bucket
from amrjax.features.pieces import END, Pieces
from amrjax.models.network import Network, Params
from amrjax.models.spelling import Spellings
from amrjax.settings import SearchSettings

Limit = Callable[[Lengths, SearchSettings], int]


class Sentence(NamedTuple):
    """`cut` says that the length limit ended it."""

    text: str
    score: float
    cut: bool


def length_limit(lengths: Lengths, settings: SearchSettings) -> int:
    """The most pieces to write, with the end token: by the source sentence, or else the graph."""
    return int(settings.length_ratio * (lengths.source or lengths.nodes)) + settings.length_margin


def generate(
    network: Network,
    params: Params,
    pieces: Pieces,
    inputs: Sequence[Features],
    settings: SearchSettings,
    limit_of: Limit = length_limit,
    demands: Sequence[Int[np.ndarray, "letters 4"]] = (),
) -> list[list[Sentence]]:
    """For each input, its sentences from best to worst.

    `limit_of` may end sentences sooner than `length_limit` does. `demands` are each input's
    spellings, as `Demands` reads them.
    """
    sizes = [Lengths.of(x) for x in inputs]
    limits = np.array([limit_of(size, settings) for size in sizes], np.int32)

    def run(batch: Batch, chunk: Bucket, place: Callable) -> Hypotheses:
        members, rows, capacity = chunk
        own, wanted = place(np.pad(limits[members], (0, rows - len(members)))), None
        if tables := [{"spellings": demands[index]} for index in members if demands]:
            letters = round_up(max(len(x["spellings"]) for x in tables), capacity.nodes)
            table = collate(tables, rows, capacity._replace(spellings=letters)).spellings
            wanted = (place(table), pieces.joins)
        length = length_limit(capacity, settings)
        return search(network, params, batch, own, length, settings, wanted)

    # An empty source sentence is its end token alone, and its translation is empty.
    found = in_batches(
        run, params, {n: only_inputs(x) for n, x in enumerate(inputs) if sizes[n].source != 1}
    )
    return [
        _sentences(found[index], limit, pieces) if index in found else [Sentence("", 0.0, False)]
        for index, limit in enumerate(limits.tolist())
    ]


@functools.partial(jax.jit, static_argnames=("network", "length", "settings"))
def search(
    network: Network,
    params: Params,
    batch: Batch,
    limits: Int[Array, " batch"],
    length: int,
    settings: SearchSettings,
    wanted: tuple[Int[Array, "batch letters 4"], Bool[Array, " pieces"]] | None = None,
) -> Hypotheses:
    """A Transformer's step costs more the larger its cache, and few sentences near their limit."""
    decoding, growth = functools.partial(network.decoding, params, batch, settings.beam), None
    if network.settings.decoder != "lstm" and length >= 2 * SHORTEST:
        growth = Growth(length // 2, jax.eval_shape(lambda: decoding(length)[1]))
    demands = Demands(Spellings.of(wanted[0]), wanted[1]) if wanted else None
    step, cache = decoding(growth.position if growth else length)
    return beam_search(step, cache, limits, length, settings, growth, demands)


def _sentences(found: Hypotheses, limit: int, pieces: Pieces) -> list[Sentence]:
    sentences = []
    for ids, score in zip(found.pieces.tolist(), found.scores.tolist(), strict=True):
        if score > -math.inf:
            written = list(itertools.takewhile(lambda piece: piece != END, ids))
            # Byte pieces can spell a line break, which would shift every later line of the output.
            text = " ".join(pieces.decode(written).replace("\0", "").splitlines()).strip()
            sentences.append(Sentence(text, score, len(written) + 1 == limit))
    return sentences
