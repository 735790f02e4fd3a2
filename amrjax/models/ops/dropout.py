"""Dropout whose mask is a hash of each element's index.

A general random generator costs more on a CPU than a small model's matmuls. A few integer
operations fuse into the surrounding arithmetic, and give the same mask under any sharding.
"""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, PRNGKeyArray

_ODD_CONSTANTS = (0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35)


def keep_mask(key: PRNGKeyArray, shape: tuple[int, ...], rate: float) -> Bool[Array, "..."]:
    """Returns a mask in which each element is true with probability `1 - rate`."""
    bits = jnp.zeros(shape, jnp.uint32)
    for axis, size in enumerate(shape):
        bits = bits * size + jax.lax.broadcasted_iota(jnp.uint32, shape, axis)
    seed = jax.random.key_data(key)
    for turn, constant in enumerate(_ODD_CONSTANTS):
        bits = (bits ^ seed[turn % 2]) * jnp.uint32(constant)
        bits ^= bits >> 15
    return bits >= jnp.uint32(int(rate * 2**32))


def dropout(module: nn.Module, x: Float[Array, "*shape"], rate: float) -> Float[Array, "*shape"]:
    """Applies dropout if the module was given a `dropout` key, as it is in training."""
    if rate == 0 or not module.has_rng("dropout"):
        return x
    return jnp.where(keep_mask(module.make_rng("dropout"), x.shape, rate), x / (1 - rate), 0)
