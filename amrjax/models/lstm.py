"""The LSTM cell, and the bidirectional encoder of Song et al."""

import functools
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from amrjax.models.architecture import Architecture
from amrjax.models.interface import EncoderInput, Memory, Sizes
from amrjax.models.ops.dropout import dropout
from amrjax.models.ops.matmul import Linear
from amrjax.models.ops.recurrence import Multiply, recurrent_scan


class LstmState(NamedTuple):
    """The hidden state and the cell of an LSTM."""

    hidden: Float[Array, "*shape width"]
    cell: Float[Array, "*shape width"]


@functools.partial(jax.checkpoint, prevent_cse=False)  # Recomputing is cheaper than storing.
def lstm_update(
    gates: Float[Array, "*shape gates"], cell: Float[Array, "*shape width"]
) -> LstmState:
    """Returns the next state, given the pre-activations of the three gates and of the update."""
    i, o, f, u = jnp.split(gates, 4, -1)
    cell = nn.sigmoid(f) * cell + nn.sigmoid(i) * jnp.tanh(u)
    return LstmState(nn.sigmoid(o) * jnp.tanh(cell), cell)


def matrix(module: nn.Module, name: str, rows: int, columns: int) -> Float[Array, "rows columns"]:
    """Creates a weight matrix for use inside a scan, where Flax's own layers cannot be created."""
    return module.param(name, nn.initializers.xavier_uniform(), (rows, columns))


def _advance(
    multiply: Multiply, _: None, old: LstmState, given: tuple[Array, Array]
) -> tuple[LstmState, Array]:
    gates, is_real = given
    new = lstm_update(gates + multiply("recurrent", old.hidden), old.cell)
    new = jax.tree.map(lambda a, b: jnp.where(is_real[:, None], a, b), new, old)
    return new, new.hidden


class Lstm(nn.Module):
    """An LSTM in one direction. Padding leaves its state unchanged."""

    settings: Architecture

    @nn.compact
    def __call__(
        self, inputs: Float[Array, "positions batch width"], mask: Bool[Array, "positions batch"]
    ) -> tuple[Float[Array, "batch width"], Float[Array, "positions batch width"]]:
        """Returns the final state, and the state at each position."""
        s, zeros = self.settings, jnp.zeros(inputs.shape[1:])
        matrices = {"recurrent": matrix(self, "recurrent", s.width, 4 * s.width)}
        gates = Linear(4 * s.width, s.dtype, name="input")(inputs)
        last, states = recurrent_scan(
            _advance, s.dtype, matrices, None, LstmState(zeros, zeros), (gates, mask)
        )
        return last.hidden, states


class BiLstmEncoder(nn.Module):
    """A bidirectional LSTM encoder, whose output concatenates the states of both directions."""

    settings: Architecture
    sizes: Sizes

    @nn.compact
    def __call__(self, inputs: EncoderInput) -> Memory:
        s, mask = self.settings, inputs.mask
        by_position = dropout(self, inputs.embedded, s.dropout).swapaxes(0, 1)
        last, forward = Lstm(s, name="forward")(by_position, mask.T)
        first, backward = Lstm(s, name="backward")(by_position[::-1], mask.T[::-1])
        states = jnp.concatenate([forward, backward[::-1]], -1).swapaxes(0, 1)
        return Memory(dropout(self, states, s.dropout), mask, jnp.concatenate([last, first], -1))
