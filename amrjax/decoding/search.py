"""Runs beam search over any number of inputs, and turns the hypotheses into text."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import Array, Int

from amrjax.config.search import SearchSettings
from amrjax.decoding.batching import NOT_FINITE, map_batches, run_network, shapes_for
from amrjax.decoding.beam import Beam, Stragglers, beam_search
from amrjax.decoding.constraints import Constraint, NoRepeat
from amrjax.decoding.results import Hypothesis
from amrjax.decoding.shapes import SHORTEST, round_up
from amrjax.features.batch import Batch, Features, Lengths, only_inputs
from amrjax.features.buckets import Bucket
from amrjax.features.pieces import END, PAD, Pieces
from amrjax.features.shortlist import Shortlist, room_for_own
from amrjax.formats.limits import MAX_GENERATED_PIECES, MAX_GRAPH_PIECES
from amrjax.models.candidates import ShortlistIds
from amrjax.models.network import Network, Params
from amrjax.runtime.devices import runs_in_int8
from amrjax.runtime.errors import AmrjaxError
from amrjax.runtime.precision import matmul_precision

LengthLimit = Callable[[Lengths, SearchSettings], int]


class Written(NamedTuple):
    """A hypothesis as ids, without its end token. The other fields are those of `Hypothesis`."""

    ids: list[int]
    score: float
    truncated: bool


def length_limit(lengths: Lengths, settings: SearchSettings) -> int:
    """Returns the maximum output length in subwords.

    The limit grows with the length of the source sentence or, if there is none, of the graph.
    """
    limit = int(settings.length_ratio * (lengths.source or lengths.nodes)) + settings.length_margin
    return (
        limit if lengths.source else min(limit, max(MAX_GENERATED_PIECES, settings.length_margin))
    )


def graph_length_limit(lengths: Lengths, settings: SearchSettings) -> int:
    """Returns the maximum length of a parser's output."""
    return min(length_limit(lengths, settings), MAX_GRAPH_PIECES)


def search(
    network: Network,
    params: Params,
    pieces: Pieces,
    inputs: Sequence[Features],
    settings: SearchSettings,
    constraints: Sequence[Constraint] = (),
    limit_of: LengthLimit = length_limit,
    job_size: int = 0,
    shortlist: Shortlist | None = None,
) -> list[list[Hypothesis]]:
    """Returns each input's hypotheses as text, best first. See `search_ids`."""

    def to_text(ids: list[int]) -> str:
        # Byte pieces can spell a line break, which would shift every later line of the output.
        return " ".join(pieces.decode(ids).replace("\0", "").splitlines()).strip()

    beams = search_ids(
        network, params, inputs, settings, constraints, limit_of, job_size, shortlist
    )
    return [[Hypothesis(to_text(x.ids), x.score, x.truncated) for x in beam] for beam in beams]


def search_ids(
    network: Network,
    params: Params,
    inputs: Sequence[Features],
    settings: SearchSettings,
    constraints: Sequence[Constraint] = (),
    limit_of: LengthLimit = length_limit,
    job_size: int = 0,
    shortlist: Shortlist | None = None,
) -> list[list[Written]]:
    """Returns each input's hypotheses as ids, best first.

    `constraints` apply after `search.no_repeat`. `limit_of` gives the most subwords to write
    for an input, and must not fall as the input grows. `job_size` is as in `Shapes.batches`.
    With a `shortlist`, the probabilities are shared among its subwords alone.
    """
    params = network.for_steps(params, runs_in_int8(settings.int8))
    shapes = shapes_for(network, params, settings.beam, settings.min_padded_length)
    limits = np.array([limit_of(Lengths.of(x), settings) for x in inputs], np.int32)
    constraints = [NoRepeat(settings.no_repeat)] * bool(settings.no_repeat) + [*constraints]

    def run(batch: Batch, bucket: Bucket) -> Beam:
        padded = np.pad(limits[bucket.members], (0, bucket.rows - len(bucket.members)))
        own = [constraint.for_batch(bucket) for constraint in constraints]
        static = {"length": limit_of(bucket.lengths, settings), "parts": shapes.parts(bucket.rows)}
        arguments = {"batch": batch, "limits": padded, "settings": settings, "constraints": own}
        arguments["shortlist"] = shortlist and _shortlist_ids(
            shortlist, inputs, constraints, bucket
        )
        return Beam(*run_network(search_batch, network, static, params=params, **arguments))

    beams = map_batches(run, shapes, [only_inputs(x) for x in inputs], "searching", job_size)
    return [_finished(*pair) for pair in zip(beams, limits.tolist(), strict=True)]


def search_batch(
    network: Network,
    params: Params,
    batch: Batch,
    limits: Int[Array, " batch"],
    length: int,
    settings: SearchSettings,
    constraints: Sequence[Constraint] = (),
    parts: int = 1,
    shortlist: ShortlistIds | None = None,
) -> Beam:
    """Encodes one batch and runs beam search on it. It is meant to be compiled as one program.

    A Transformer's step costs more with more rows and with a larger cache, and few outputs come
    near their limit. So its cache starts at half its size. The batch is later divided into `parts`,
    and only those that have unfinished inputs go on, with the whole cache.
    """
    start = functools.partial(
        network.start_decoding, params, batch, settings.beam, shortlist=shortlist
    )
    with matmul_precision(network.settings.dtype):
        if network.settings.decoder == "lstm" or length < 2 * SHORTEST:
            return beam_search(*start(length), limits, length, settings, constraints)
        whole = jax.eval_shape(lambda: start(length)[1])
        stragglers = Stragglers(len(limits) // parts, length // 2, whole)
        step, cache = start(stragglers.position)
        return beam_search(step, cache, limits, length, settings, constraints, stragglers)


def _shortlist_ids(
    shortlist: Shortlist,
    inputs: Sequence[Features],
    constraints: Sequence[Constraint],
    bucket: Bucket,
) -> ShortlistIds:
    def of_input(index: int) -> Int[np.ndarray, " own"]:
        read = [x for side in ("source", "nodes") for x in map(int, inputs[index].get(side, ()))]
        return shortlist.own(read, [x for c in constraints for x in c.required_ids(index)])

    each = [of_input(index) for index in bucket.members.tolist()]
    most, room = max(map(len, each)), room_for_own(bucket.lengths.source)
    own = np.full((bucket.rows, room if most <= room else round_up(most, room)), PAD, np.int32)
    for row, ids in zip(own, each, strict=False):
        row[: len(ids)] = ids
    return ShortlistIds(shortlist.common, own)


def _finished(beam: Beam, limit: int) -> list[Written]:
    hypotheses = []
    for ids, score in zip(beam.pieces.tolist(), beam.scores.tolist(), strict=True):
        if score > -math.inf:
            written = list(itertools.takewhile(lambda piece: piece != END, ids))
            hypotheses.append(Written(written, score, len(written) + 1 == limit))
    if not hypotheses or np.isnan(beam.scores).any():
        raise AmrjaxError(NOT_FINITE)
    return hypotheses
