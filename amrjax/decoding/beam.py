"""Batched beam search, as a `while_loop`."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from amrjax.decoding.steering import Demands, repeats
from amrjax.features.pieces import END, NULL, PAD, START, UNKNOWN
from amrjax.models.interface import Cache, StepFunction
from amrjax.models.spelling import Progress
from amrjax.settings import SearchSettings

_BLOCK = 64


class Hypotheses(NamedTuple):
    """Best first. Places that no sentence fills score minus infinity."""

    pieces: Int[Array, "batch beam length"]
    scores: Float[Array, "batch beam"]


class Growth(NamedTuple):
    """At this position the cache is full, and is padded with zeros to the shapes of `larger`."""

    position: int
    larger: Cache


class _State(NamedTuple):
    position: Int[Array, ""]
    previous: Int[Array, "batch beam"]
    live: Hypotheses  # Scored by log-probability alone.
    finished: Hypotheses
    cache: Cache
    progress: Progress | None  # Through the demands.


def length_penalty(
    length: Int[Array, "*shape"], settings: SearchSettings
) -> Float[Array, "*shape"]:
    """What divides a log-probability. The length counts the end token."""
    return ((5 + length) / 6) ** settings.alpha if settings.penalty == "gnmt" else length * 1.0


def beam_search(
    step: StepFunction,
    cache: Cache,
    limits: Int[Array, " batch"],
    length: int,
    settings: SearchSettings,
    growth: Growth | None = None,
    demands: Demands | None = None,
) -> Hypotheses:
    """Each example's sentences end within its own limit, which is at most `length`.

    An example is done when no live hypothesis, scored at its present length, would enter its
    finished ones. A limit of 0 marks a row of padding. Debts to `demands` count in the order of
    the hypotheses, but not in the scores that are returned.
    """
    shape = (len(limits), settings.beam)
    nothing = Hypotheses(jnp.full((*shape, length), PAD), jnp.full(shape, -jnp.inf, jnp.float32))
    live = nothing._replace(scores=nothing.scores.at[:, 0].set(jnp.where(limits > 0, 0, -jnp.inf)))
    progress = demands and demands.spellings.start(settings.beam)
    if demands and progress:
        live = live._replace(scores=live.scores - demands.debts(progress).sum(-1))

    def advance(state: _State) -> _State:
        position = state.position
        output, cache = step(state.cache, state.previous, position)
        log_probs = _steered(output.log_probs, state, settings.no_repeat, demands)
        allowed = _allowed(log_probs.shape[-1], position + 1 >= limits)
        totals = state.live.scores[..., None] + jnp.where(allowed, log_probs, -jnp.inf)
        scores, parents, chosen = best_continuations(totals)
        pieces, beams, progress = _take((state.live.pieces, cache.beams, state.progress), parents)
        progress = demands and demands.spellings.advance(progress, chosen)
        pieces = pieces.at[:, :, position].set(chosen)
        ends, ranked = chosen == END, scores / length_penalty(position + 1, settings)
        finished = _best_of(state.finished, Hypotheses(pieces, jnp.where(ends, ranked, -jnp.inf)))
        hopeful = jnp.any(~ends & (ranked > finished.scores[:, -1:]), 1, keepdims=True)
        live = Hypotheses(pieces, jnp.where(hopeful & ~ends, scores, -jnp.inf))
        return _State(position + 1, chosen, live, finished, Cache(cache.shared, beams), progress)

    def run(state: _State, end: int) -> _State:
        return jax.lax.while_loop(
            lambda s: (s.position < end) & jnp.any(s.live.scores > -jnp.inf), advance, state
        )

    state = _State(jnp.array(0), jnp.full(shape, START), live, nothing, cache, progress)
    if growth:
        state = run(state, growth.position)
        state = state._replace(cache=jax.tree.map(_pad_like, state.cache, growth.larger))
    pieces, scores = run(state, length).finished
    if demands:
        debts = demands.debts(demands.spellings.along(pieces)[0]).sum(-1)
        scores += debts / length_penalty(jnp.argmax(pieces == END, -1) + 1, settings)
    return Hypotheses(pieces, scores)


def best_continuations(
    totals: Float[Array, "batch beam pieces"],
) -> tuple[Float[Array, "batch beam"], Int[Array, "batch beam"], Int[Array, "batch beam"]]:
    """The best scores, their hypotheses and their pieces.

    They all lie in the blocks with the best maxima, and a maximum is far cheaper than `top_k`.
    """
    rows, beam, size = totals.shape
    padded = jnp.pad(totals, ((0, 0), (0, 0), (0, -size % _BLOCK)), constant_values=-jnp.inf)
    blocks = padded.reshape(rows, -1, _BLOCK)
    chosen = jax.lax.top_k(blocks.max(-1), beam)[1]
    scores, best = jax.lax.top_k(_take((blocks,), chosen)[0].reshape(rows, -1), beam)
    places = _take((chosen,), best // _BLOCK)[0] * _BLOCK + best % _BLOCK
    parents, pieces = jnp.divmod(places, padded.shape[-1])
    return scores, parents, jnp.minimum(pieces, size - 1)


def _steered(
    log_probs: Float[Array, "batch beam pieces"], state: _State, run: int, demands: Demands | None
) -> Float[Array, "batch beam pieces"]:
    allowed = log_probs
    if run:
        repeated = repeats(state.live.pieces, state.position, run, log_probs.shape[-1])
        allowed = jnp.where(repeated, -jnp.inf, log_probs)
    return (
        demands.steer(log_probs, allowed, state.progress) if demands and state.progress else allowed
    )


def _allowed(size: int, must_end: Bool[Array, " batch"]) -> Bool[Array, "batch 1 pieces"]:
    pieces = jnp.arange(size)
    written = ~jnp.isin(pieces, jnp.array([PAD, UNKNOWN, START, NULL]))
    return jnp.where(must_end[:, None, None], pieces == END, written)


def _pad_like(x: Array, like: jax.ShapeDtypeStruct) -> Array:
    extra = [(0, new - old) for old, new in zip(x.shape, like.shape, strict=True)]
    return x if x.shape == like.shape else jnp.pad(x, extra)


def _take(tree: tuple, indices: Int[Array, "batch beam"]) -> tuple:
    rows = jnp.arange(len(indices))[:, None]
    return jax.tree.map(lambda x: x[rows, indices], tree)


def _best_of(old: Hypotheses, new: Hypotheses) -> Hypotheses:
    both = jax.tree.map(lambda *xs: jnp.concatenate(xs, 1), old, new)
    return Hypotheses(*_take(both, jax.lax.top_k(both.scores, old.scores.shape[1])[1]))
