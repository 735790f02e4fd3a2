"""Batched beam search as a `while_loop`, over any decoder's step function."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from amrjax.config.search import SearchSettings
from amrjax.decoding.constraints import Constraint, Prefixes
from amrjax.features.pieces import END, NULL, PAD, START, UNKNOWN
from amrjax.models.candidates import Candidates
from amrjax.models.interface import Cache, StepFunction

_BLOCK = 64
# As an argument of a jitted function, settings need a new program only if a static field differs.
_VALUE_FIELDS, _STATIC_FIELDS = ["alpha"], ["beam", "penalty", "stopping"]
jax.tree_util.register_dataclass(
    SearchSettings,
    data_fields=_VALUE_FIELDS,
    meta_fields=_STATIC_FIELDS,
    drop_fields=sorted(vars(SearchSettings()).keys() - {*_VALUE_FIELDS, *_STATIC_FIELDS}),
)


class Beam(NamedTuple):
    """The hypotheses of each input, best first. An unused beam slot scores minus infinity."""

    pieces: Int[Array, "batch beam length"]
    scores: Float[Array, "batch beam"]


class State(NamedTuple):
    """A search in progress."""

    position: Int[Array, ""]
    previous: Int[Array, "batch beam"]
    live: Beam  # These scores have no length penalty.
    finished: Beam
    refunds: Float[Array, "batch beam"]  # The constraints' penalties in the finished scores.
    cache: Cache
    constraints: list[Any]

    @property
    def is_unfinished(self) -> Bool[Array, " batch"]:
        """Whether each input has hypotheses that may still improve on its finished ones."""
        return jnp.any(self.live.scores > -jnp.inf, 1)

    @property
    def result(self) -> Beam:
        """The finished hypotheses, without the constraints' penalties."""
        return Beam(self.finished.pieces, self.finished.scores + self.refunds)


def beam_search(
    step: StepFunction,
    cache: Cache,
    limits: Int[Array, " batch"],
    length: int,
    settings: SearchSettings,
    constraints: Sequence[Constraint] = (),
) -> Beam:
    """Runs beam search on one batch, and returns the finished hypotheses.

    Search stops for an input when none of its unfinished hypotheses could still beat a finished
    one. With `stopping="heuristic"`, a hypothesis is judged at its present length, so search may
    stop before a longer hypothesis would win. An input whose cache overflows gets no hypotheses.

    Args:
        step: The decoder's step function.
        cache: The decoder's initial cache.
        limits: The most subwords to write for each input. 0 marks a row of padding.
        length: The length of the arrays, which no limit may exceed.
        settings: The beam size and the length penalty.
        constraints: These change the next subword's scores, in this order.
    """
    return jax.lax.while_loop(
        lambda x: (x.position < length) & x.is_unfinished.any(),
        functools.partial(advance, step, limits, settings, constraints),
        initial_state(cache, limits, length, settings, constraints),
    ).result


def initial_state(
    cache: Cache,
    limits: Int[Array, " batch"],
    length: int,
    settings: SearchSettings,
    constraints: Sequence[Constraint],
) -> State:
    """Returns the state of a search in which each input has one empty hypothesis."""
    shape = (len(limits), settings.beam)
    empty = Beam(jnp.full((*shape, length), PAD), jnp.full(shape, -jnp.inf, jnp.float32))
    states = [constraint.initial_state((*shape, length)) for constraint in constraints]
    scores = empty.scores.at[:, 0].set(jnp.where(limits > 0, 0, -jnp.inf))
    live = Beam(empty.pieces, scores - _penalties(constraints, states, shape))
    previous = jnp.full(shape, START)
    return State(jnp.array(0), previous, live, empty, jnp.zeros(shape), cache, states)


def advance(
    step: StepFunction,
    limits: Int[Array, " batch"],
    settings: SearchSettings,
    constraints: Sequence[Constraint],
    state: State,
) -> State:
    """Extends every unfinished hypothesis by one subword, and keeps the best."""
    position = state.position
    output, cache = step(state.cache, state.previous, position)
    next_scores = output.log_probs
    candidates = output.candidates or Candidates.all(next_scores.shape[-1])
    prefixes = Prefixes(state.live.pieces, position, next_scores, limits, candidates)
    for constraint, own in zip(constraints, state.constraints, strict=True):
        next_scores = constraint.adjust(next_scores, own, prefixes)
    allowed = _allowed(candidates.ids, position + 1 >= limits)
    totals = state.live.scores[..., None] + jnp.where(allowed, next_scores, -jnp.inf)

    scores, parents, columns = best_continuations(totals)
    chosen = candidates.ids_of(columns)
    pieces, beams, states = _take((state.live.pieces, cache.beams, state.constraints), parents)
    pieces = pieces.at[:, :, position].set(chosen)
    states = [x.advance(own, chosen) for x, own in zip(constraints, states, strict=True)]
    penalties = _penalties(constraints, states, scores.shape)

    ends, divisor = chosen == END, length_penalty(position + 1, settings)
    ended = Beam(pieces, jnp.where(ends, scores / divisor, -jnp.inf))
    finished, refunds = _best_of((state.finished, state.refunds), (ended, penalties / divisor))
    best_case = scores / divisor
    if settings.stopping == "bound":
        # A log-probability can only fall, and the length penalty is largest at the limit.
        best_case = (scores + penalties) / length_penalty(jnp.maximum(limits, 1)[:, None], settings)
    can_improve = jnp.any(~ends & (best_case > finished.scores[:, -1:]), 1, keepdims=True)
    overflows = (output.overflows & state.is_unfinished)[:, None]
    finished = finished._replace(scores=jnp.where(overflows, -jnp.inf, finished.scores))
    live = Beam(pieces, jnp.where(can_improve & ~ends & ~overflows, scores, -jnp.inf))
    return State(position + 1, chosen, live, finished, refunds, Cache(cache.shared, beams), states)


def _penalties(
    constraints: Sequence[Constraint], states: list[Any], shape: tuple[int, ...]
) -> Float[Array, "batch beam"]:
    each = (x.penalty(state) for x, state in zip(constraints, states, strict=True))
    return jnp.zeros(shape) + sum(each)


def length_penalty(
    length: Int[Array, "*shape"], settings: SearchSettings
) -> Float[Array, "*shape"]:
    """Returns the length penalty, by which a hypothesis's log-probability is divided.

    The length includes the end token.
    """
    return ((5 + length) / 6) ** settings.alpha if settings.penalty == "gnmt" else length * 1.0


def best_continuations(
    totals: Float[Array, "batch beam pieces"],
) -> tuple[Float[Array, "batch beam"], Int[Array, "batch beam"], Int[Array, "batch beam"]]:
    """Returns the top scores for the next beam, with each score's parent hypothesis and subword.

    For a beam of size k, the scores are cut into blocks, and only the k blocks with the highest
    maxima are searched. Taking maxima is far cheaper than running `top_k` over the whole
    vocabulary.
    """
    rows, beam, size = totals.shape
    window, padding = (1, 1, _BLOCK), ((0, 0), (0, 0), (0, -size % _BLOCK))
    maxima = jax.lax.reduce_window(totals, -jnp.inf, jax.lax.max, window, window, padding)
    parents, blocks = jnp.divmod(jax.lax.top_k(maxima.reshape(rows, -1), beam)[1], maxima.shape[2])
    pieces = blocks[..., None] * _BLOCK + jnp.arange(_BLOCK)
    places = totals.at[jnp.arange(rows)[:, None, None], parents[..., None], pieces]
    candidates = places.get(mode="fill", fill_value=-jnp.inf)
    scores, best = jax.lax.top_k(candidates.reshape(rows, -1), beam)
    parents, blocks = _take((parents, blocks), best // _BLOCK)
    return scores, parents, jnp.minimum(blocks * _BLOCK + best % _BLOCK, size - 1)


def _allowed(
    pieces: Int[Array, "#batch 1 pieces"], must_end: Bool[Array, " batch"]
) -> Bool[Array, "batch 1 pieces"]:
    is_text = ~jnp.isin(pieces, jnp.array([PAD, UNKNOWN, START, NULL]))
    return jnp.where(must_end[:, None, None], pieces == END, is_text)


def _take(tree: tuple, indices: Int[Array, "batch beam"]) -> tuple:
    rows = jnp.arange(len(indices))[:, None]
    return jax.tree.map(lambda x: x[rows, indices], tree)


def _best_of(old: tuple[Beam, Array], new: tuple[Beam, Array]) -> tuple[Beam, Array]:
    """Merges two beams, and keeps as many of the best hypotheses as one beam holds.

    Each beam comes with an array of one value per hypothesis, which is selected in the same way.
    """
    both = jax.tree.map(lambda *xs: jnp.concatenate(xs, 1), old, new)
    return _take(both, jax.lax.top_k(both[0].scores, old[1].shape[1])[1])
