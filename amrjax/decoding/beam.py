"""Batched beam search as a `while_loop`, over any decoder's step function."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from amrjax.config.search import SearchSettings
from amrjax.decoding.constraints import Constraint, Prefixes
from amrjax.features.pieces import END, NULL, PAD, START, UNKNOWN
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


class CacheGrowth(NamedTuple):
    """When and how beam search enlarges the decoder's cache.

    At step `position`, the cache is padded to the array shapes in `larger`.
    """

    position: int
    larger: Cache


class _State(NamedTuple):
    position: Int[Array, ""]
    previous: Int[Array, "batch beam"]
    live: Beam  # These scores have no length penalty.
    finished: Beam
    refunds: Float[Array, "batch beam"]  # The constraints' penalties in the finished scores.
    cache: Cache
    constraints: list[Any]


def beam_search(
    step: StepFunction,
    cache: Cache,
    limits: Int[Array, " batch"],
    length: int,
    settings: SearchSettings,
    constraints: Sequence[Constraint] = (),
    growth: CacheGrowth | None = None,
) -> Beam:
    """Runs beam search on one batch, and returns the finished hypotheses.

    Search stops for an input when none of its unfinished hypotheses could still beat a finished
    one. With `stopping="heuristic"`, a hypothesis is judged at its present length, so search may
    stop before a longer hypothesis would win.

    Args:
        step: The decoder's step function.
        cache: The decoder's initial cache.
        limits: The most subwords to write for each input. 0 marks a row of padding.
        length: The length of the arrays, which no limit may exceed.
        settings: The beam size and the length penalty.
        constraints: These change the next subword's scores, in this order.
        growth: When to enlarge the cache, if it starts smaller than `length`.
    """
    shape = (len(limits), settings.beam)

    def penalty(states: list[Any]) -> Float[Array, "batch beam"]:
        each = (x.penalty(state) for x, state in zip(constraints, states, strict=True))
        return jnp.zeros(shape) + sum(each)

    def advance(state: _State) -> _State:
        position = state.position
        output, cache = step(state.cache, state.previous, position)
        next_scores = output.log_probs
        prefixes = Prefixes(state.live.pieces, position, next_scores, limits)
        for constraint, own in zip(constraints, state.constraints, strict=True):
            next_scores = constraint.adjust(next_scores, own, prefixes)
        allowed = _allowed(next_scores.shape[-1], position + 1 >= limits)
        totals = state.live.scores[..., None] + jnp.where(allowed, next_scores, -jnp.inf)

        scores, parents, chosen = best_continuations(totals)
        pieces, beams, states = _take((state.live.pieces, cache.beams, state.constraints), parents)
        pieces = pieces.at[:, :, position].set(chosen)
        states = [x.advance(own, chosen) for x, own in zip(constraints, states, strict=True)]

        ends, divisor = chosen == END, length_penalty(position + 1, settings)
        ended = Beam(pieces, jnp.where(ends, scores / divisor, -jnp.inf))
        finished, refunds = _best_of(
            (state.finished, state.refunds), (ended, penalty(states) / divisor)
        )
        best_case = scores / divisor
        if settings.stopping == "bound":
            # A log-probability can only fall, and the length penalty is largest at the limit.
            best_case = (scores + penalty(states)) / length_penalty(
                jnp.maximum(limits, 1)[:, None], settings
            )
        can_improve = jnp.any(~ends & (best_case > finished.scores[:, -1:]), 1, keepdims=True)
        live = Beam(pieces, jnp.where(can_improve & ~ends, scores, -jnp.inf))
        return _State(
            position + 1, chosen, live, finished, refunds, Cache(cache.shared, beams), states
        )

    def run_until(end: int, state: _State) -> _State:
        return jax.lax.while_loop(
            lambda s: (s.position < end) & jnp.any(s.live.scores > -jnp.inf), advance, state
        )

    empty = Beam(jnp.full((*shape, length), PAD), jnp.full(shape, -jnp.inf, jnp.float32))
    states = [constraint.initial_state((*shape, length)) for constraint in constraints]
    scores = empty.scores.at[:, 0].set(jnp.where(limits > 0, 0, -jnp.inf)) - penalty(states)
    live, start = Beam(empty.pieces, scores), jnp.full(shape, START)
    state = _State(jnp.array(0), start, live, empty, jnp.zeros(shape), cache, states)
    if growth:
        state = run_until(growth.position, state)
        state = state._replace(cache=jax.tree.map(_pad_like, state.cache, growth.larger))
    state = run_until(length, state)
    return Beam(state.finished.pieces, state.finished.scores + state.refunds)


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
    padded = jnp.pad(totals, ((0, 0), (0, 0), (0, -size % _BLOCK)), constant_values=-jnp.inf)
    blocks = padded.reshape(rows, -1, _BLOCK)
    chosen = jax.lax.top_k(blocks.max(-1), beam)[1]
    scores, best = jax.lax.top_k(_take((blocks,), chosen)[0].reshape(rows, -1), beam)
    places = _take((chosen,), best // _BLOCK)[0] * _BLOCK + best % _BLOCK
    parents, pieces = jnp.divmod(places, padded.shape[-1])
    return scores, parents, jnp.minimum(pieces, size - 1)


def _allowed(size: int, must_end: Bool[Array, " batch"]) -> Bool[Array, "batch 1 pieces"]:
    pieces = jnp.arange(size)
    is_text = ~jnp.isin(pieces, jnp.array([PAD, UNKNOWN, START, NULL]))
    return jnp.where(must_end[:, None, None], pieces == END, is_text)


def _pad_like(x: Array, like: jax.ShapeDtypeStruct) -> Array:
    extra = [(0, new - old) for old, new in zip(x.shape, like.shape, strict=True)]
    return x if x.shape == like.shape else jnp.pad(x, extra)


def _take(tree: tuple, indices: Int[Array, "batch beam"]) -> tuple:
    rows = jnp.arange(len(indices))[:, None]
    return jax.tree.map(lambda x: x[rows, indices], tree)


def _best_of(old: tuple[Beam, Array], new: tuple[Beam, Array]) -> tuple[Beam, Array]:
    """Merges two beams, and keeps as many of the best hypotheses as one beam holds.

    Each beam comes with an array of one value per hypothesis, which is selected in the same way.
    """
    both = jax.tree.map(lambda *xs: jnp.concatenate(xs, 1), old, new)
    return _take(both, jax.lax.top_k(both[0].scores, old[1].shape[1])[1])
