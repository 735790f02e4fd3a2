"""Runs beam search over any number of inputs, and turns the hypotheses into text."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Int

from amrjax.config.search import SearchSettings
from amrjax.decoding.batching import NOT_FINITE, map_batches, run_network, shapes_for
from amrjax.decoding.beam import Beam, beam_search
from amrjax.decoding.constraints import Constraint, NoRepeat
from amrjax.decoding.refilling import refilled_search
from amrjax.decoding.results import Hypothesis
from amrjax.decoding.shapes import SHORTEST, round_up
from amrjax.features.batch import Batch, Features, Lengths, only_inputs
from amrjax.features.buckets import Bucket
from amrjax.features.pieces import END, PAD, Pieces
from amrjax.features.shortlist import Shortlist, room_for_own
from amrjax.formats.limits import MAX_GENERATED_PIECES, MAX_GRAPH_PIECES
from amrjax.models.candidates import ShortlistIds
from amrjax.models.interface import Cache, StepFunction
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
    shapes = shapes_for(network, params, settings.beam, settings.min_padded_length).for_search()
    limits = np.array([limit_of(Lengths.of(x), settings) for x in inputs], np.int32)
    constraints = [NoRepeat(settings.no_repeat)] * bool(settings.no_repeat) + [*constraints]

    def beams_of(indices: Sequence[int], job_size: int, may_overflow: bool) -> list[Beam]:
        def run(batch: Batch, bucket: Bucket) -> Beam:
            bucket = bucket._replace(members=np.array(indices)[bucket.members])
            length, rows = limit_of(bucket.lengths, settings), shapes.at_once(bucket.rows)
            is_small = may_overflow and rows > 1 and length >= 2 * SHORTEST
            slots = _usual_slots(settings.beam, length) if is_small else settings.beam * length
            padded = np.pad(limits[bucket.members], (0, bucket.rows - len(bucket.members)))
            own = [constraint.for_batch(bucket) for constraint in constraints]
            static = {"length": length, "rows": rows, "slots": slots}
            arguments = {"batch": batch, "limits": padded, "settings": settings, "constraints": own}
            arguments["shortlist"] = shortlist and _shortlist_ids(
                shortlist, inputs, constraints, bucket
            )
            return Beam(*run_network(search_batch, network, static, params=params, **arguments))

        own_inputs = [only_inputs(inputs[index]) for index in indices]
        return map_batches(run, shapes, own_inputs, "searching", job_size)

    beams = beams_of(range(len(inputs)), job_size, may_overflow=True)
    if overflowed := [n for n, beam in enumerate(beams) if np.isneginf(beam.scores).all()]:
        for index, beam in zip(overflowed, beams_of(overflowed, 0, False), strict=True):
            beams[index] = beam
    return [_finished(*pair) for pair in zip(beams, limits.tolist(), strict=True)]


def search_batch(
    network: Network,
    params: Params,
    batch: Batch,
    limits: Int[Array, " batch"],
    length: int,
    settings: SearchSettings,
    constraints: Sequence[Constraint] = (),
    rows: int | None = None,
    slots: int | None = None,
    shortlist: ShortlistIds | None = None,
) -> Beam:
    """Encodes one batch and runs beam search on it. It is meant to be compiled as one program.

    A Transformer can search `rows` inputs at a time, each with a cache of `slots` positions. By
    default all are searched at once, and no cache can overflow.
    """

    def start(inputs: Int[Array, " group"] | slice) -> tuple[StepFunction, Cache]:
        own = jax.tree.map(lambda x: jnp.asarray(x)[inputs], batch)
        ids = shortlist and shortlist._replace(own=jnp.asarray(shortlist.own)[inputs])
        return network.start_decoding(params, own, settings.beam, length, ids, slots)

    with matmul_precision(network.settings.dtype):
        if rows is None or rows == len(limits):
            return beam_search(*start(slice(None)), limits, length, settings, constraints)
        return refilled_search(start, jnp.asarray(limits), length, settings, constraints, rows)


def _usual_slots(beam: int, length: int) -> int:
    """Returns a size of cache that nearly all inputs fit in, since a step's cost grows with it.

    Hypotheses share their first subwords, and few outputs come near their limit.
    """
    return length + (length // 8 + 8) * (beam - 1)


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
