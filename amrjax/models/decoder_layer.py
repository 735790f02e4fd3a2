"""One layer of the Transformer decoder, for whole sentences and for single steps of search."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from amrjax.models.architecture import Architecture
from amrjax.models.interface import Memory
from amrjax.models.layers import Attention, FeedForward, KeysValues, Past
from amrjax.models.ops.dropout import dropout
from amrjax.models.positions import AttentionBias, States

NodeRelations = Float[Array, "batch queries nodes relation"] | None
Weights = Float[Array, "batch queries positions"]


def written(
    cache: Float[Array, "batch *heads slots depth"],
    slots: Int[Array, "batch beam"],
    vectors: Float[Array, "batch *heads beam depth"],
) -> Float[Array, "batch *heads slots depth"]:
    """Returns a cache with each hypothesis's new vector in its slot."""

    def write(cache: Array, slots: Array, vectors: Array) -> Array:
        return cache.at[slots].set(vectors, unique_indices=True, mode="promise_in_bounds")

    write_row = jax.vmap(write, (0, None, 0)) if cache.ndim == 4 else write
    return jax.vmap(write_row)(cache, slots, vectors)


class DecoderLayer(nn.Module):
    """One decoder layer: self-attention, cross-attention to each encoder, and feed-forward."""

    settings: Architecture

    def setup(self) -> None:
        s = self.settings
        memories = s.encoders
        self.self_norm, self.self_attention = s.norm(), Attention(s)
        self.cross_norm = [s.norm() for _ in memories]
        self.cross_attention = [Attention(s, s.coverage or s.decoder_relations) for _ in memories]
        self.feed_forward = FeedForward(s)

    def __call__(
        self,
        states: States,
        memories: tuple[Memory, ...],
        bias: AttentionBias,
        relations: NodeRelations,
    ) -> tuple[States, Weights]:
        normed, causal = self.self_norm(states), jnp.tri(states.shape[1], dtype=bool)[None]
        keys_values = self.self_attention.project_keys_values(normed)
        attended, _ = self.self_attention(normed, keys_values, causal, bias=bias)
        return self._after_self_attention(
            states, attended, memories, self.project_memories(memories), relations
        )

    def project_memories(self, memories: tuple[Memory, ...]) -> list[KeysValues]:
        """Returns the keys and values of each encoder's output."""
        return [
            a.project_keys_values(m.states)
            for a, m in zip(self.cross_attention, memories, strict=True)
        ]

    def step(
        self,
        states: States,
        memories: tuple[Memory, ...],
        cross: list[KeysValues],
        past: Past,
        visible: Bool[Array, "batch queries slots"],
        slots: Int[Array, "batch queries"],
        bias: AttentionBias,
        relations: NodeRelations,
    ) -> tuple[States, Weights, Past]:
        """Runs the layer on one new position of every hypothesis.

        The new self-attention keys and values are written into the cache `past`, at `slots`.
        """
        normed = self.self_norm(states)
        keys, values = self.self_attention.project_keys_values(normed)
        past = Past(written(past.keys, slots, keys.mT), written(past.values, slots, values))
        attended, _ = self.self_attention(normed, past, visible, bias=bias)
        return *self._after_self_attention(states, attended, memories, cross, relations), past

    def _after_self_attention(
        self,
        states: States,
        attended: States,
        memories: tuple[Memory, ...],
        cross: list[KeysValues],
        relations: NodeRelations,
    ) -> tuple[States, Weights]:
        states += dropout(self, attended, self.settings.dropout)
        for index, memory in enumerate(memories):
            normed, mask = self.cross_norm[index](states), memory.mask[:, None]
            attended, weights = self.cross_attention[index](normed, cross[index], mask, relations)
            states += dropout(self, attended, self.settings.dropout)
        return self.feed_forward(states), weights.mean(1)
