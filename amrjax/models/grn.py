"""The graph recurrent network of Song et al."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from amrjax.models.dropout import dropout
from amrjax.models.embedding import Embedding
from amrjax.models.interface import Memory
from amrjax.models.layers import dense
from amrjax.models.lstm import LstmState, lstm_update, matrix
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

        def gather(x: Float[Array, "batch nodes width"]) -> Float[Array, "batch nodes 2 width"]:
            return jnp.einsum("bjdk,bkw->bjdw", neighbours.astype(s.dtype), x.astype(s.dtype))

        roles = Embedding(self.roles, s.relation_width, name="roles")
        labels = jnp.einsum("bejd,ber->bjdr", hearers, roles(edges[..., 2]))
        labels += roles(jnp.array(SELF_ROLE))
        sums = jnp.concatenate([gather(dropout(self, embedded, s.dropout)), labels], -1)
        inputs = jnp.tanh(dense(s.width, s.dtype, name="edge")(sums))
        constant = dense(4 * s.width, s.dtype, name="input")(inputs.reshape(*mask.shape, -1))
        recurrent = matrix(self, "recurrent", 2 * s.width, 4 * s.width, s.dtype)

        def transition(old: LstmState, _: None) -> tuple[LstmState, None]:
            gates = constant + gather(old.hidden).reshape(*mask.shape, -1) @ recurrent
            return lstm_update(gates, old.cell), None

        first = lstm_update(constant, jnp.zeros_like(embedded))  # States start at zero.
        last, _ = jax.lax.scan(transition, first, length=s.transitions - 1)
        return Memory.with_mean(dropout(self, last.hidden, s.dropout), mask)
