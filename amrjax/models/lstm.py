"""The LSTM cell, and the bidirectional encoder of Song et al."""

import functools
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from amrjax.models.dropout import dropout
from amrjax.models.interface import Memory
from amrjax.models.products import Linear
from amrjax.models.recurrence import Times, recur
from amrjax.settings import ModelSettings


class LstmState(NamedTuple):
    hidden: Float[Array, "*shape width"]
    cell: Float[Array, "*shape width"]


@functools.partial(jax.checkpoint, prevent_cse=False)  # Cheaper to redo than to keep.
def lstm_update(
    gates: Float[Array, "*shape gates"], cell: Float[Array, "*shape width"]
) -> LstmState:
    """`gates` are the input, output and forget gates and the update, before their squashing."""
    i, o, f, u = jnp.split(gates, 4, -1)
    cell = nn.sigmoid(f) * cell + nn.sigmoid(i) * jnp.tanh(u)
    return LstmState(nn.sigmoid(o) * jnp.tanh(cell), cell)


def matrix(module: nn.Module, name: str, rows: int, columns: int) -> Float[Array, "rows columns"]:
    """A weight for use inside a scan, where Flax's own layers cannot be made."""
    return module.param(name, nn.initializers.xavier_uniform(), (rows, columns))


def _advance(
    times: Times, _: None, old: LstmState, given: tuple[Array, Array]
) -> tuple[LstmState, Array]:
    gates, is_real = given
    new = lstm_update(gates + times("recurrent", old.hidden), old.cell)
    new = jax.tree.map(lambda a, b: jnp.where(is_real[:, None], a, b), new, old)
    return new, new.hidden


class Lstm(nn.Module):
    """One direction. Padding leaves the state as it is."""

    settings: ModelSettings

    @nn.compact
    def __call__(
        self, inputs: Float[Array, "positions batch width"], mask: Bool[Array, "positions batch"]
    ) -> tuple[Float[Array, "batch width"], Float[Array, "positions batch width"]]:
        """The final state, and the state at each position."""
        s, zeros = self.settings, jnp.zeros(inputs.shape[1:])
        matrices = {"recurrent": matrix(self, "recurrent", s.width, 4 * s.width)}
        gates = Linear(4 * s.width, s.dtype, name="input")(inputs)
        last, states = recur(
            _advance, s.dtype, matrices, None, LstmState(zeros, zeros), (gates, mask)
        )
        return last.hidden, states


class BiLstmEncoder(nn.Module):
    """Its memory is the two directions joined, and its summary their final states."""

    settings: ModelSettings

    @nn.compact
    def __call__(
        self, embedded: Float[Array, "batch positions width"], mask: Bool[Array, "batch positions"]
    ) -> Memory:
        s = self.settings
        inputs = dropout(self, embedded, s.dropout).swapaxes(0, 1)
        last, forward = Lstm(s, name="forward")(inputs, mask.T)
        first, backward = Lstm(s, name="backward")(inputs[::-1], mask.T[::-1])
        states = jnp.concatenate([forward, backward[::-1]], -1).swapaxes(0, 1)
        return Memory(dropout(self, states, s.dropout), mask, jnp.concatenate([last, first], -1))
