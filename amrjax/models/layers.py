"""The blocks of a Transformer: attention, with or without relations, and the feed-forward net."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from amrjax.models.dropout import dropout
from amrjax.settings import ModelSettings

MASKED = -1e9  # Finite, so that a row of padding gives no NaN.


def dense(features: int, dtype: str, *, use_bias: bool = True, name: str | None = None) -> nn.Dense:
    initialiser = nn.initializers.xavier_uniform()
    return nn.Dense(features, use_bias, dtype=dtype, kernel_init=initialiser, name=name)


def masked_softmax(scores: Float[Array, "..."], mask: Bool[Array, "..."]) -> Float[Array, "..."]:
    """Masks first, so that what is visible always sums to one."""
    return jax.nn.softmax(jnp.where(mask, scores.astype(jnp.float32), MASKED))


def stack(layer: type[nn.Module], settings: ModelSettings, name: str) -> nn.Module:
    """`settings.layers` layers in a row, with their weights stacked on a first axis, or shared.

    A layer maps (states, *context) to (states, output).
    """
    shared = settings.share_layers
    return nn.scan(
        layer,
        variable_axes={} if shared else {"params": 0},
        variable_broadcast="params" if shared else False,
        split_rngs={"params": not shared, "dropout": True},
        in_axes=nn.broadcast,
        length=settings.layers,
        unroll=settings.layers,
    )(settings, name=name)


class KeysValues(NamedTuple):
    """What a sequence offers to attention."""

    keys: Float[Array, "batch heads positions depth"]
    values: Float[Array, "batch heads positions depth"]


class Attention(nn.Module):
    """Multi-head attention. With `relational`, Eqs. 1 and 2 of Bai et al.

    The relation maps are applied to the queries and to the weighted sums, not to every pair's
    relation. The result is the same, for a cost that does not grow with the number of pairs.
    """

    settings: ModelSettings
    relational: bool = False

    def setup(self) -> None:
        s = self.settings
        self.query, self.key, self.value, self.output = (dense(s.width, s.dtype) for _ in range(4))
        if self.relational:
            self.relation_key = dense(s.relation_width, s.dtype, use_bias=False)
            self.relation_value = dense(s.width // s.heads, s.dtype, use_bias=False)

    def offer(self, states: Float[Array, "batch positions width"]) -> KeysValues:
        return KeysValues(self._heads(self.key(states)), self._heads(self.value(states)))

    def __call__(
        self,
        states: Float[Array, "batch queries width"],
        offered: KeysValues,
        mask: Bool[Array, "#batch #queries keys"],
        relations: Float[Array, "batch queries keys relation"] | None = None,
    ) -> tuple[Float[Array, "batch queries width"], Float[Array, "batch heads queries keys"]]:
        """The output, and the attention weights before dropout."""
        queries = self._heads(self.query(states))
        queries *= queries.shape[-1] ** -0.5
        scores = jnp.einsum("bhqd,bhkd->bhqk", queries, offered.keys)
        if relations is not None:
            scores += jnp.einsum("bhqr,bqkr->bhqk", self.relation_key(queries), relations)
        weights = masked_softmax(scores, mask[:, None])
        kept = dropout(self, weights, self.settings.attention_dropout).astype(queries.dtype)
        mixed = jnp.einsum("bhqk,bhkd->bhqd", kept, offered.values)
        if relations is not None:
            mixed += self.relation_value(jnp.einsum("bhqk,bqkr->bhqr", kept, relations))
        return self.output(mixed.swapaxes(1, 2).reshape(states.shape)), weights

    def _heads(
        self, x: Float[Array, "batch positions width"]
    ) -> Float[Array, "batch heads positions depth"]:
        return x.reshape(*x.shape[:2], self.settings.heads, -1).swapaxes(1, 2)


class FeedForward(nn.Module):
    """The pre-norm feed-forward block, with its residual connection."""

    settings: ModelSettings

    @nn.compact
    def __call__(self, states: Float[Array, "*shape width"]) -> Float[Array, "*shape width"]:
        s = self.settings
        hidden = dense(s.feed_forward, s.dtype, name="hidden")(nn.LayerNorm(name="norm")(states))
        output = dense(s.width, s.dtype, name="output")(dropout(self, nn.relu(hidden), s.dropout))
        return states + dropout(self, output, s.dropout)
