"""The LSTM cell, and the bidirectional encoder of Song et al."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from amrjax.models.dropout import dropout
from amrjax.models.interface import Memory
from amrjax.models.layers import dense
from amrjax.settings import ModelSettings


class LstmState(NamedTuple):
    hidden: Float[Array, "*shape width"]
    cell: Float[Array, "*shape width"]


def lstm_update(
    gates: Float[Array, "*shape gates"], cell: Float[Array, "*shape width"]
) -> LstmState:
    """`gates` are the input, output and forget gates and the update, before their squashing."""
    i, o, f, u = jnp.split(gates.astype(jnp.float32), 4, -1)
    cell = nn.sigmoid(f) * cell + nn.sigmoid(i) * jnp.tanh(u)
    return LstmState(nn.sigmoid(o) * jnp.tanh(cell), cell)


def matrix(
    module: nn.Module, name: str, rows: int, columns: int, dtype: str
) -> Float[Array, "rows columns"]:
    """A weight for use inside `lax.scan`, where Flax's own layers cannot be made."""
    return module.param(name, nn.initializers.xavier_uniform(), (rows, columns)).astype(dtype)


class Lstm(nn.Module):
    """One direction. Padding leaves the state as it is."""

    settings: ModelSettings
    reverse: bool

    @nn.compact
    def __call__(
        self, inputs: Float[Array, "positions batch width"], mask: Bool[Array, "positions batch"]
    ) -> tuple[Float[Array, "batch width"], Float[Array, "positions batch width"]]:
        """The final state, and the state at each position."""
        width, dtype = self.settings.width, self.settings.dtype
        recurrent = matrix(self, "recurrent", width, 4 * width, dtype)

        def advance(old: LstmState, given: tuple[Array, Array]) -> tuple[LstmState, Array]:
            gates, is_real = given
            new = lstm_update(gates + old.hidden.astype(dtype) @ recurrent, old.cell)
            new = jax.tree.map(lambda a, b: jnp.where(is_real[:, None], a, b), new, old)
            return new, new.hidden

        zeros, gates = jnp.zeros(inputs.shape[1:]), dense(4 * width, dtype, name="input")(inputs)
        last, states = jax.lax.scan(
            advance, LstmState(zeros, zeros), (gates, mask), reverse=self.reverse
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
        forward = Lstm(s, reverse=False, name="forward")(inputs, mask.T)
        backward = Lstm(s, reverse=True, name="backward")(inputs, mask.T)
        last, states = (jnp.concatenate(both, -1) for both in zip(forward, backward, strict=True))
        return Memory(dropout(self, states.swapaxes(0, 1), s.dropout), mask, last)
