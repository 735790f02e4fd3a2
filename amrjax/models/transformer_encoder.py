"""The Transformer encoder. Given relations, it is the graph Transformer of Bai et al."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from amrjax.models.architecture import Architecture
from amrjax.models.interface import EncoderInput, Memory, Sizes
from amrjax.models.layers import Attention, FeedForward, stack
from amrjax.models.ops.dropout import dropout
from amrjax.models.pair_relations import PairRelations, normalise


class EncoderLayer(nn.Module):
    """Applies self-attention, with relations if there are any, and the feed-forward block."""

    settings: Architecture

    @nn.compact
    def __call__(
        self,
        states: Float[Array, "batch positions width"],
        mask: Bool[Array, "batch positions"],
        relations: Float[Array, "batch positions positions relation"] | PairRelations | None,
        bias: Float[Array, "heads positions positions"] | None,
    ) -> tuple[Float[Array, "batch positions width"], None]:
        attention = Attention(self.settings, relations is not None, name="attention")
        normed = self.settings.norm(name="norm")(states)
        if isinstance(relations, PairRelations):
            attended = attention.in_blocks(normed, mask, relations, bias)
        else:
            keys_values = attention.project_keys_values(normed)
            attended, _ = attention(normed, keys_values, mask[:, None], relations, bias)
        states += dropout(self, attended, self.settings.dropout)
        return FeedForward(self.settings, name="feed_forward")(states), None


class TransformerEncoder(nn.Module):
    """A stack of pre-norm layers over a sentence, or over the subwords of a graph."""

    settings: Architecture
    sizes: Sizes

    @nn.compact
    def __call__(self, inputs: EncoderInput) -> Memory:
        s, (states, mask, relations, _) = self.settings, inputs
        positions = jnp.arange(mask.shape[1])
        with_positions, bias = s.positions(False, name="positions")(states, positions, positions)
        if relations is None or s.graph_positions:
            states = with_positions
        if isinstance(relations, jax.Array):  # One norm serves all layers.
            relations = normalise(relations).astype(s.dtype)
        layers = stack(EncoderLayer, s, "layers", s.layers)
        states, _ = layers(dropout(self, states, s.dropout).astype(s.dtype), mask, relations, bias)
        states = s.norm(name="norm")(states)
        return Memory.with_mean(dropout(self, states, s.final_dropout), mask)
