"""Beam search over a queue of inputs, in which a finished input gives its row to the next."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Int

from amrjax.config.search import SearchSettings
from amrjax.decoding.beam import Beam, State, advance, initial_state
from amrjax.decoding.constraints import Constraint
from amrjax.models.interface import Cache, StepFunction

Start = Callable[[Int[Array, " group"]], tuple[StepFunction, Cache]]
"""A function that encodes some of the queue's inputs, as `Network.start_decoding` does."""
_GROUPS = 8  # Rows are refilled once an eighth of them are free, so that the encoder has a batch.


class _Rows(NamedTuple):
    """The searches in progress, each at its own position, and the queue's results so far."""

    states: State
    inputs: Int[Array, " rows"]
    results: Beam


def refilled_search(
    start: Start,
    limits: Int[Array, " queue"],
    length: int,
    settings: SearchSettings,
    constraints: Sequence[Constraint],
    rows: int,
) -> Beam:
    """Returns what `beam_search` would, but searches `rows` inputs at a time, in their order.

    In a plain batch, most rows wait for the longest output. The queue's padding costs nothing here.
    """
    queue, group = len(limits), max(rows // _GROUPS, 1)
    groups = jnp.max(jnp.arange(queue) // group + 1, where=limits > 0, initial=0)

    def begin(inputs: Int[Array, " group"]) -> tuple[StepFunction, State]:
        step, cache = start(inputs)
        own_limits = limits.at[inputs].get(mode="fill", fill_value=0)
        own = [constraint.for_rows(inputs) for constraint in constraints]
        state = initial_state(cache, own_limits, length, settings, own)
        return step, state._replace(position=jnp.zeros(group, int))

    step, like = begin(jnp.arange(group))  # Only this state's shapes are used.

    def advance_row(state: State, index: Int[Array, ""]) -> State:
        position = jnp.minimum(state.position, length - 1)  # A free row idles until it is refilled.
        batch = jax.tree.map(lambda x: x[None], state)._replace(position=position)
        own = [constraint.for_rows(index[None]) for constraint in constraints]
        batch = advance(step, limits[index[None]], settings, own, batch)
        return jax.tree.map(lambda x: x[0] if x.ndim else x, batch)

    def add_group(number: Int[Array, ""], old: _Rows) -> _Rows:
        new = number * group + jnp.arange(group)
        free = jnp.argsort(old.states.is_unfinished)[:group]
        states = jax.tree.map(lambda x, y: x.at[free].set(y), old.states, begin(new)[1])
        inputs, may_go_on = old.inputs.at[free].set(new), (rows - group) * (number + 1 < groups)
        states = jax.lax.while_loop(
            lambda x: x.is_unfinished.sum() > may_go_on,
            lambda x: jax.vmap(advance_row)(x, inputs),
            states,
        )
        results = jax.tree.map(
            lambda x, y: x.at[inputs].set(y, mode="drop"), old.results, states.result
        )
        return _Rows(states, inputs, results)

    empty = jax.tree.map(lambda x: jnp.zeros((rows, *x.shape[1:]), x.dtype), like)
    empty = empty._replace(live=_no_hypotheses(like.live, rows))
    first = _Rows(empty, jnp.full(rows, queue), _no_hypotheses(like.finished, queue))
    return jax.lax.fori_loop(0, groups, add_group, first).results


def _no_hypotheses(like: Beam, rows: int) -> Beam:
    shape = (rows, *like.pieces.shape[1:])
    return Beam(jnp.zeros(shape, like.pieces.dtype), jnp.full(shape[:2], -jnp.inf, jnp.float32))
