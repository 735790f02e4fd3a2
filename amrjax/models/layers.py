"""The blocks of a Transformer: attention, with or without relations, and the feed-forward net."""

from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from amrjax.models.dropout import dropout
from amrjax.models.products import Linear, matmul
from amrjax.settings import ModelSettings

MASKED = -1e9  # Finite, so that a row of padding gives no NaN.


def masked_softmax(scores: Float[Array, "..."], mask: Bool[Array, "..."]) -> Float[Array, "..."]:
    """Masks first, so that what is visible always sums to one."""
    return jax.nn.softmax(jnp.where(mask, scores, MASKED))


def rematerialised(module: type[nn.Module], settings: ModelSettings) -> Any:
    """If the settings ask, the backward pass computes the module's activations again."""
    return nn.remat(module) if settings.rematerialise else module


def stack(layer: type[nn.Module], settings: ModelSettings, name: str) -> nn.Module:
    """`settings.layers` layers in a row, with their weights stacked on a first axis, or shared.

    A layer maps (states, *context) to (states, output).
    """
    shared = settings.share_layers
    return nn.scan(
        rematerialised(layer, settings),
        variable_axes={} if shared else {"params": 0},
        variable_broadcast="params" if shared else False,
        split_rngs={"params": not shared, "dropout": True},
        in_axes=nn.broadcast,
        length=settings.layers,
        # Unrolled layers run faster, but in a loop XLA cannot undo their rematerialising.
        unroll=1 if settings.rematerialise else settings.layers,
    )(settings, name=name)


class KeysValues(NamedTuple):
    """What a sequence offers to attention."""

    keys: Float[Array, "batch heads depth positions"]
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
        self.query, self.key, self.value, self.output = (Linear(s.width, s.dtype) for _ in range(4))
        if self.relational:
            self.relation_key = Linear(s.relation_width, s.dtype, use_bias=False)
            self.relation_value = Linear(s.width // s.heads, s.dtype, use_bias=False)

    def offer(self, states: Float[Array, "batch positions width"]) -> KeysValues:
        keys, values = (
            self._heads(x(states)).astype(self.settings.dtype) for x in (self.key, self.value)
        )
        return KeysValues(keys.transpose(0, 2, 3, 1), values.swapaxes(1, 2))

    def __call__(
        self,
        states: Float[Array, "batch queries width"],
        offered: KeysValues,
        mask: Bool[Array, "#batch #queries keys"],
        relations: Float[Array, "batch queries keys relation"] | None = None,
    ) -> tuple[Float[Array, "batch queries width"], Float[Array, "batch heads queries keys"]]:
        """The output, and the attention weights before dropout."""
        dtype, queries = self.settings.dtype, self._heads(self.query(states))
        queries *= queries.shape[-1] ** -0.5
        scores = matmul(queries.swapaxes(1, 2), offered.keys, dtype)
        if relations is not None:
            scores += matmul(self.relation_key(queries), relations, dtype, True).swapaxes(1, 2)
        weights = masked_softmax(scores, mask[:, None])
        kept = dropout(self, weights, self.settings.attention_dropout)
        mixed = matmul(kept, offered.values, dtype).swapaxes(1, 2)
        if relations is not None:
            mixed += self.relation_value(matmul(kept.swapaxes(1, 2), relations, dtype))
        return self.output(mixed.reshape(states.shape)), weights

    def _heads(
        self, x: Float[Array, "batch positions width"]
    ) -> Float[Array, "batch positions heads depth"]:
        return x.reshape(*x.shape[:2], self.settings.heads, -1)


class FeedForward(nn.Module):
    """The pre-norm feed-forward block, with its residual connection."""

    settings: ModelSettings

    @nn.compact
    def __call__(self, states: Float[Array, "*shape width"]) -> Float[Array, "*shape width"]:
        s = self.settings
        hidden = Linear(s.feed_forward, s.dtype, name="hidden")(nn.LayerNorm(name="norm")(states))
        output = Linear(s.width, s.dtype, name="output")(dropout(self, nn.relu(hidden), s.dropout))
        return states + dropout(self, output, s.dropout)
