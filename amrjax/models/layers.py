"""The blocks of a Transformer: attention, with or without relations, and the feed-forward net."""

from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from amrjax.models.dropout import dropout
from amrjax.models.products import Linear, matmul
from amrjax.models.t5 import T5Settings
from amrjax.settings import ModelSettings

MASKED = -1e9  # Finite, so that a row of padding gives no NaN.


def masked_softmax(scores: Float[Array, "..."], mask: Bool[Array, "..."]) -> Float[Array, "..."]:
    """Masks first, so that what is visible always sums to one."""
    return jax.nn.softmax(jnp.where(mask, scores, MASKED))


def norm(settings: ModelSettings, **naming: Any) -> nn.Module:
    """T5's norm neither centres nor shifts."""
    if isinstance(settings, T5Settings):
        return nn.RMSNorm(settings.shape.epsilon, **naming)
    return nn.LayerNorm(**naming)


def dense(settings: ModelSettings, features: int, **naming: Any) -> Linear:
    """T5's maps have no bias."""
    return Linear(features, settings.dtype, not settings.pretrained, **naming)


def added(settings: ModelSettings, features: int) -> Linear:
    """A map for a term of the graph's. In a pretrained model it starts at zero."""
    start = nn.initializers.zeros if settings.pretrained else nn.initializers.xavier_uniform()
    return Linear(features, settings.dtype, False, start)


def head_width(settings: ModelSettings) -> int:
    if isinstance(settings, T5Settings):
        return settings.shape.head_width
    return settings.width // settings.heads


def rematerialised(module: type[nn.Module], settings: ModelSettings) -> Any:
    """If the settings ask, the backward pass computes the module's activations again."""
    return nn.remat(module) if settings.rematerialise else module


def stack(layer: type[nn.Module], settings: ModelSettings, name: str, count: int) -> nn.Module:
    """`count` layers in a row, with their weights stacked on a first axis, or shared.

    A layer maps (states, *context) to (states, output).
    """
    shared = settings.share_layers
    return nn.scan(
        rematerialised(layer, settings),
        variable_axes={} if shared else {"params": 0},
        variable_broadcast="params" if shared else False,
        split_rngs={"params": not shared, "dropout": True},
        in_axes=nn.broadcast,
        length=count,
        # Unrolled layers run faster, but in a loop XLA cannot undo their rematerialising.
        unroll=1 if settings.rematerialise else count,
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
        self.query, self.key, self.value = (dense(s, s.heads * head_width(s)) for _ in range(3))
        self.output = dense(s, s.width)
        if self.relational:
            self.relation_key = added(s, s.relation_width)
            self.relation_value = added(s, head_width(s))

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
        bias: Float[Array, "heads #queries keys"] | None = None,
    ) -> tuple[Float[Array, "batch queries width"], Float[Array, "batch heads queries keys"]]:
        """The output, and the attention weights before dropout."""
        dtype, queries = self.settings.dtype, self._heads(self.query(states))
        if not self.settings.pretrained:  # T5's weights hold its scale.
            queries *= queries.shape[-1] ** -0.5
        scores = matmul(queries.swapaxes(1, 2), offered.keys, dtype)
        if bias is not None:
            scores += bias
        if relations is not None:
            scores += matmul(self.relation_key(queries), relations, dtype, True).swapaxes(1, 2)
        weights = masked_softmax(scores, mask[:, None])
        kept = dropout(self, weights, self.settings.attention_dropout)
        mixed = matmul(kept, offered.values, dtype).swapaxes(1, 2)
        if relations is not None:
            mixed += self.relation_value(matmul(kept.swapaxes(1, 2), relations, dtype))
        return self.output(jax.lax.collapse(mixed, 2)), weights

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
        normed = norm(s, name="norm")(states)
        hidden = dense(s, s.feed_forward, name="hidden")(normed)
        if isinstance(s, T5Settings) and s.shape.activation == "gated-gelu":
            hidden *= nn.gelu(dense(s, s.feed_forward, name="gate")(normed))
        else:
            hidden = nn.relu(hidden)
        output = dense(s, s.width, name="output")(dropout(self, hidden, s.dropout))
        return states + dropout(self, output, s.dropout)
