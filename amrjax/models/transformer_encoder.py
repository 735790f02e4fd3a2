"""The Transformer encoder, which is relation-aware when it is given relations (Eqs. 1 and 2)."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from amrjax.models.dropout import dropout
from amrjax.models.embedding import sinusoids
from amrjax.models.interface import Memory
from amrjax.models.layers import Attention, FeedForward, norm, stack
from amrjax.models.t5 import PositionBias, T5Settings
from amrjax.settings import ModelSettings


class EncoderLayer(nn.Module):
    settings: ModelSettings

    @nn.compact
    def __call__(
        self,
        states: Float[Array, "batch positions width"],
        mask: Bool[Array, "batch positions"],
        relations: Float[Array, "batch positions positions relation"] | None,
        bias: Float[Array, "heads positions positions"] | None,
    ) -> tuple[Float[Array, "batch positions width"], None]:
        attention = Attention(self.settings, relations is not None, name="attention")
        normed = norm(self.settings, name="norm")(states)
        attended, _ = attention(normed, attention.offer(normed), mask[:, None], relations, bias)
        states += dropout(self, attended, self.settings.dropout)
        return FeedForward(self.settings, name="feed_forward")(states), None


class TransformerEncoder(nn.Module):
    settings: ModelSettings

    @nn.compact
    def __call__(
        self,
        embedded: Float[Array, "batch positions width"],
        mask: Bool[Array, "batch positions"],
        relations: Float[Array, "batch positions positions relation"] | None = None,
    ) -> Memory:
        s, positions, bias = self.settings, jnp.arange(mask.shape[1]), None
        if isinstance(s, T5Settings):
            bias = PositionBias(s.shape, False, name="positions")(positions, positions)
        elif relations is None or s.graph_positions:
            embedded += sinusoids(positions, s.width)
        if relations is not None:
            # Once for all layers: a norm's gain and bias would only merge into their maps.
            relations = jax.nn.standardize(relations, epsilon=1e-6).astype(s.dtype)
        layers = stack(EncoderLayer, s, "layers", s.layers)
        states, _ = layers(dropout(self, embedded, s.dropout), mask, relations, bias)
        states = norm(s, name="norm")(states)
        return Memory.with_mean(dropout(self, states, s.dropout if s.pretrained else 0.0), mask)
