"""Embedding tables and positions."""

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Float, Int, Integer

from amrjax.features.pieces import UNKNOWN
from amrjax.models.dropout import keep_mask
from amrjax.models.products import project


class Embedding(nn.Module):
    """A table, `scaled` by the root of its width, which can also serve as the output layer."""

    rows: int
    width: int
    dtype: str = "float32"
    scaled: bool = True

    def setup(self) -> None:
        shape = (self.rows, self.width)
        self.table = self.param("table", nn.initializers.normal(self.width**-0.5), shape)

    def __call__(
        self, ids: Integer[Array, "*shape"], word_dropout: float = 0.0
    ) -> Float[Array, "*shape width"]:
        """In training, `word_dropout` of the ids are read as the unknown word."""
        if word_dropout and self.has_rng("dropout"):
            ids = jnp.where(
                keep_mask(self.make_rng("dropout"), ids.shape, word_dropout), ids, UNKNOWN
            )
        return self.table[ids] * (self.width**0.5 if self.scaled else 1)

    def logits(self, states: Float[Array, "*shape width"]) -> Float[Array, "*shape rows"]:
        return project(states, self.table, self.dtype, transposed=True)


def sinusoids(positions: Int[Array, "*shape"], width: int) -> Float[Array, "*shape width"]:
    """The fixed position encoding of Vaswani et al., sines first."""
    angles = positions[..., None] * 10_000.0 ** (-jnp.arange(0, width, 2) / width)
    return jnp.concatenate([jnp.sin(angles), jnp.cos(angles)], -1)
