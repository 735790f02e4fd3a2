"""The graph recurrent network of Song et al."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from amrjax.models.architecture import Architecture
from amrjax.models.embedding import Embedding
from amrjax.models.interface import EncoderInput, Memory, Sizes
from amrjax.models.lstm import LstmState, lstm_update, matrix
from amrjax.models.ops.dropout import dropout
from amrjax.models.ops.matmul import Linear, matmul
from amrjax.models.ops.recurrence import Multiply, recurrent_scan

SELF_ROLE = 0  # The self edge takes the padding id, which no real role has.


class GraphRecurrentNetwork(nn.Module):
    """An encoder in which each node repeatedly updates an LSTM cell from its neighbours' states."""

    settings: Architecture
    sizes: Sizes

    @nn.compact
    def __call__(self, inputs: EncoderInput) -> Memory:
        embedded, mask, _, edges = inputs
        assert edges is not None
        s, size = self.settings, mask.shape[1]
        parents, children = (jax.nn.one_hot(edges[..., end], size) for end in (0, 1))
        # For incoming edges, then outgoing ones: the node that receives, and the one that sends.
        receivers = jnp.stack([children * edges[..., 3:4], parents * edges[..., 4:5]], -1)
        senders = jnp.stack([parents, children], -1)
        neighbours = jnp.einsum("bejd,bekd->bjdk", receivers, senders) + jnp.eye(size)[:, None]
        neighbours = jax.lax.collapse(neighbours, 1, 3)

        def gather(neighbours: Array, x: Array) -> Float[Array, "batch nodes 2 width"]:
            sums = matmul(jax.lax.stop_gradient(neighbours), x, s.dtype)
            return sums.reshape(*x.shape[:2], 2, -1)

        roles = Embedding(self.sizes.roles, s.relation_width, name="roles")
        labels = jnp.einsum("bejd,ber->bjdr", receivers, roles(edges[..., 2]))
        labels += roles(jnp.array(SELF_ROLE))
        sums = jnp.concatenate([gather(neighbours, dropout(self, embedded, s.dropout)), labels], -1)
        edge_inputs = jnp.tanh(Linear(s.width, s.dtype, name="edge")(sums))
        constant = Linear(4 * s.width, s.dtype, name="input")(jax.lax.collapse(edge_inputs, 2))

        def transition(
            multiply: Multiply, constants: tuple[Array, Array], old: LstmState, _: Array
        ) -> tuple[LstmState, None]:
            constant, neighbours = constants
            sums = jax.lax.collapse(gather(neighbours, old.hidden), 2)
            return lstm_update(constant + multiply("recurrent", sums), old.cell), None

        matrices = {"recurrent": matrix(self, "recurrent", 2 * s.width, 4 * s.width)}
        state = lstm_update(constant, jnp.zeros_like(embedded))  # States start at zero.
        if len(rest := jnp.arange(1, s.transitions)):
            state, _ = recurrent_scan(
                transition, s.dtype, matrices, (constant, neighbours), state, rest
            )
        return Memory.with_mean(dropout(self, state.hidden, s.dropout), mask)
