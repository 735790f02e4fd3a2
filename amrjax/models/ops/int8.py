"""Matrix products in 8-bit integers, for search. Each row and each column has its own scale."""

from typing import Any, NamedTuple

import jax.numpy as jnp
from flax.traverse_util import flatten_dict, unflatten_dict
from jaxtyping import Array, Float, Int8

COLLECTION = "int8"
"""The Flax collection in which a linear layer finds its quantised kernel, if it has one."""
_LARGEST = 127


class Quantised(NamedTuple):
    """A matrix as integers, and the scale by which each of its columns is multiplied."""

    values: Int8[Array, "inner columns"]
    scales: Float[Array, "1 columns"]

    @classmethod
    def of(cls, kernel: Float[Array, "inner columns"]) -> "Quantised":
        """Rounds a matrix so that each column's largest magnitude becomes 127."""
        return cls(*_quantise(kernel, 0))

    def project(self, x: Float[Array, "*shape inner"]) -> Float[Array, "*shape columns"]:
        """Quantises each vector in `x`, and multiplies it by the matrix."""
        rows, scales = _quantise(x.reshape(-1, x.shape[-1]), 1)
        product = jnp.matmul(rows, self.values, preferred_element_type=jnp.int32)
        return (product * scales * self.scales).reshape(*x.shape[:-1], -1)


def quantise_kernels(params: dict[str, Any]) -> dict[str, Any]:
    """Returns the `int8` collection for a module's weights."""
    kernels = {name: x for name, x in flatten_dict(params).items() if name[-1] == "kernel"}
    return unflatten_dict({name: Quantised.of(x) for name, x in kernels.items()})


def _quantise(matrix: Array, axis: int) -> tuple[Array, Array]:
    largest = jnp.abs(matrix).max(axis, keepdims=True)
    scales = jnp.where(largest > 0, largest, 1) / _LARGEST
    return jnp.round(matrix / scales).astype(jnp.int8), scales
