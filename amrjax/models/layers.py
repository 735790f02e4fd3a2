"""The blocks of a Transformer: attention, with or without relations, and the feed-forward net."""

from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from amrjax.models.architecture import Architecture
from amrjax.models.ops.dropout import dropout
from amrjax.models.ops.matmul import matmul
from amrjax.models.ops.step_kernel import COLLECTION as STEP_KERNELS
from amrjax.models.pair_relations import PairRelations, attend_in_blocks

MASKED = -1e9  # Finite, so that a row of padding gives no NaN.
Queries = Float[Array, "batch heads queries depth"]
Scores = Float[Array, "batch heads queries keys"]


def masked_softmax(scores: Float[Array, "..."], mask: Bool[Array, "..."]) -> Float[Array, "..."]:
    """Returns a softmax over the positions where the mask is true."""
    return jax.nn.softmax(jnp.where(mask, scores, MASKED))


def rematerialised(module: type[nn.Module], settings: Architecture) -> Any:
    """Wraps a module in `nn.remat` if `model.rematerialise` is on."""
    return nn.remat(module) if settings.rematerialise else module


def stack(layer: type[nn.Module], settings: Architecture, name: str, count: int) -> nn.Module:
    """Returns `count` layers in sequence, with their weights stacked on a first axis or shared.

    A layer maps (states, *context) to (states, output).
    """
    shared = settings.share_layers
    return nn.scan(
        rematerialised(layer, settings),
        variable_axes={} if shared else {"params": 0, STEP_KERNELS: 0},
        variable_broadcast=["params", STEP_KERNELS] if shared else False,
        split_rngs={"params": not shared, "dropout": True},
        in_axes=nn.broadcast,
        length=count,
        # Unrolled layers run faster, but XLA would then optimise the rematerialisation away.
        unroll=1 if settings.rematerialise else count,
    )(settings, name=name)


class KeysValues(NamedTuple):
    """The keys and values of a sequence."""

    keys: Float[Array, "batch heads depth positions"]
    values: Float[Array, "batch heads positions depth"]

    def scores(self, queries: Queries, dtype: str) -> Scores:
        """Returns the product of each query with each key."""
        return matmul(queries, self.keys, dtype)


class Past(NamedTuple):
    """The keys and values that earlier steps of search have cached. A slot's key is contiguous."""

    keys: Float[Array, "batch heads slots depth"]
    values: Float[Array, "batch heads slots depth"]

    def scores(self, queries: Queries, dtype: str) -> Scores:
        """Returns the product of each query with each key, without a transposed copy of them."""
        operands = queries.astype(dtype), self.keys
        return jnp.einsum("bhqd,bhkd->bhqk", *operands, preferred_element_type=jnp.float32)


class Attention(nn.Module):
    """Multi-head attention. With `relational`, Eqs. 1 and 2 of Bai et al.

    The relation projections are applied to the queries and to the attention-weighted sums, and not
    to every pair's relation embedding. The result is the same, but the projections' cost does not
    grow with the number of pairs.
    """

    settings: Architecture
    relational: bool = False

    def setup(self) -> None:
        s = self.settings
        self.query, self.key, self.value = (s.dense(s.heads * s.head_width) for _ in range(3))
        self.output = s.dense(s.width)
        if self.relational:
            self.relation_key = s.graph_projection(s.relation_width)
            self.relation_value = s.graph_projection(s.head_width)

    def project_keys_values(self, states: Float[Array, "batch positions width"]) -> KeysValues:
        """Returns the keys and values of a sequence, split into heads."""
        keys, values = (
            self._split_heads(x(states)).astype(self.settings.dtype) for x in (self.key, self.value)
        )
        return KeysValues(keys.transpose(0, 2, 3, 1), values.swapaxes(1, 2))

    def __call__(
        self,
        states: Float[Array, "batch queries width"],
        keys_values: KeysValues | Past,
        mask: Bool[Array, "#batch #queries keys"],
        relations: Float[Array, "batch queries keys relation"] | None = None,
        bias: Float[Array, "*#rows heads #queries keys"] | None = None,
    ) -> tuple[Float[Array, "batch queries width"], Float[Array, "batch heads queries keys"]]:
        """Returns the output, and the attention weights before dropout."""
        dtype, queries = self.settings.dtype, self._split_heads(self.query(states))
        queries *= self.settings.query_scale
        scores = keys_values.scores(queries.swapaxes(1, 2), dtype)
        if bias is not None:
            scores += bias
        if relations is not None:
            scores += matmul(self.relation_key(queries), relations, dtype, True).swapaxes(1, 2)
        weights = masked_softmax(scores, mask[:, None])
        dropped = dropout(self, weights, self.settings.attention_dropout)
        context = matmul(dropped, keys_values.values, dtype).swapaxes(1, 2)
        if relations is not None:
            context += self.relation_value(matmul(dropped.swapaxes(1, 2), relations, dtype))
        return self.output(jax.lax.collapse(context, 2)), weights

    def in_blocks(
        self,
        states: Float[Array, "batch positions width"],
        mask: Bool[Array, "batch positions"],
        relations: PairRelations,
        bias: Float[Array, "heads positions positions"] | None,
    ) -> Float[Array, "batch positions width"]:
        """Returns the output of self-attention without dropout, in far less memory."""
        queries = self._split_heads(self.query(states)) * self.settings.query_scale
        keys, values = self.project_keys_values(states)
        context, of_relations = attend_in_blocks(
            queries, self.relation_key(queries), keys, values, relations, mask, bias
        )
        return self.output(jax.lax.collapse(context + self.relation_value(of_relations), 2))

    def _split_heads(
        self, x: Float[Array, "batch positions width"]
    ) -> Float[Array, "batch positions heads depth"]:
        return x.reshape(*x.shape[:2], self.settings.heads, -1)


class FeedForward(nn.Module):
    """The pre-norm feed-forward block, with its residual connection.

    It ends a layer, so it returns the compute dtype. Within a layer, residuals add up in float32.
    """

    settings: Architecture

    @nn.compact
    def __call__(self, states: Float[Array, "*shape width"]) -> Float[Array, "*shape width"]:
        s = self.settings
        normed = s.norm(name="norm")(states)
        hidden = s.dense(s.feed_forward, name="hidden")(normed)
        if s.gated_feed_forward:
            hidden *= nn.gelu(s.dense(s.feed_forward, name="gate")(normed))
        else:
            hidden = nn.relu(hidden)
        output = s.dense(s.width, name="output")(dropout(self, hidden, s.dropout))
        return (states + dropout(self, output, s.dropout)).astype(s.dtype)
