"""The absolute position encoding of Vaswani et al."""

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

States = Float[Array, "batch queries width"]
AttentionBias = Float[Array, "*batch heads #queries keys"] | None


class SinusoidalPositions(nn.Module):
    """Adds a fixed encoding of each position to its input."""

    def __call__(
        self, inputs: States, queries: Int[Array, " #queries"], keys: Int[Array, "*batch keys"]
    ) -> tuple[States, AttentionBias]:
        """Returns the inputs plus their position encodings, and None as the attention bias."""
        width = inputs.shape[-1]
        angles = queries[..., None] * 10_000.0 ** (-jnp.arange(0, width, 2) / width)
        return inputs + jnp.concatenate([jnp.sin(angles), jnp.cos(angles)], -1), None
