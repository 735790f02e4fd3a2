"""The graph recurrent network of Song et al."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from amrjax.models.dropout import dropout
from amrjax.models.embedding import Embedding
from amrjax.models.interface import Memory
from amrjax.models.lstm import LstmState, lstm_update, matrix
from amrjax.models.products import Linear, matmul
from amrjax.models.recurrence import Times, recur
from amrjax.settings import ModelSettings

SELF_ROLE = 0  # No edge of a graph has this id, which elsewhere pads.


class GraphRecurrentNetwork(nn.Module):
    """At each transition a node updates an LSTM cell from the sums of its neighbours' states."""

    settings: ModelSettings
    roles: int

    @nn.compact
    def __call__(
        self,
        embedded: Float[Array, "batch nodes width"],
        mask: Bool[Array, "batch nodes"],
        edges: Int[Array, "batch edges 5"],
    ) -> Memory:
        s, size = self.settings, mask.shape[1]
        parents, children = (jax.nn.one_hot(edges[..., end], size) for end in (0, 1))
        # For incoming edges, then outgoing ones: the node that hears, and the one that is heard.
        hearers = jnp.stack([children * edges[..., 3:4], parents * edges[..., 4:5]], -1)
        heard = jnp.stack([parents, children], -1)
        neighbours = jnp.einsum("bejd,bekd->bjdk", hearers, heard) + jnp.eye(size)[:, None]
        neighbours = jax.lax.collapse(neighbours, 1, 3)

        def gather(neighbours: Array, x: Array) -> Float[Array, "batch nodes 2 width"]:
            sums = matmul(jax.lax.stop_gradient(neighbours), x, s.dtype)
            return sums.reshape(*x.shape[:2], 2, -1)

        roles = Embedding(self.roles, s.relation_width, name="roles")
        labels = jnp.einsum("bejd,ber->bjdr", hearers, roles(edges[..., 2]))
        labels += roles(jnp.array(SELF_ROLE))
        sums = jnp.concatenate([gather(neighbours, dropout(self, embedded, s.dropout)), labels], -1)
        inputs = jnp.tanh(Linear(s.width, s.dtype, name="edge")(sums))
        constant = Linear(4 * s.width, s.dtype, name="input")(jax.lax.collapse(inputs, 2))

        def transition(
            times: Times, constants: tuple[Array, Array], old: LstmState, _: Array
        ) -> tuple[LstmState, None]:
            constant, neighbours = constants
            sums = jax.lax.collapse(gather(neighbours, old.hidden), 2)
            return lstm_update(constant + times("recurrent", sums), old.cell), None

        matrices = {"recurrent": matrix(self, "recurrent", 2 * s.width, 4 * s.width)}
        state = lstm_update(constant, jnp.zeros_like(embedded))  # States start at zero.
        if len(rest := jnp.arange(1, s.transitions)):
            state, _ = recur(transition, s.dtype, matrices, (constant, neighbours), state, rest)
        return Memory.with_mean(dropout(self, state.hidden, s.dropout), mask)
