"""Weight matrices in the form in which a step of search multiplies them fastest.

A step has few rows. With a row for each output, a matrix need not be repacked for every product,
which on a CPU makes such a step up to 1.5 times as fast. It can also be rounded to 8 bits.
"""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float, Int, Real

COLLECTION = "step_kernels"
"""The Flax collection in which a linear layer finds its `StepKernel`, if it has one."""
_LARGEST, _TINY = 127, 1e-8


class StepKernel(NamedTuple):
    """A linear layer's matrix.

    Attributes:
        values: The matrix, which may be in 8-bit integers.
        scales: For integers, the factor that restores each row.
        smoothing: The factor that restores each column, if any. Inputs are multiplied by it.
    """

    values: Real[Array, "outputs inputs"]
    scales: Float[Array, "outputs 1"] | None = None
    smoothing: Float[Array, " inputs"] | None = None

    @classmethod
    def of(cls, rows: Float[Array, "outputs inputs"], dtype: str) -> "StepKernel":
        """Converts a matrix that has a row for each output. `dtype` may be `int8`."""
        return cls(*_quantise(rows)) if dtype == "int8" else cls(jnp.asarray(rows, dtype))

    @classmethod
    def smoothed(
        cls, rows: Float[Array, "outputs inputs"], gains: Float[Array, " inputs"]
    ) -> "StepKernel":
        """Rounds a matrix to 8 bits, given the gains of the norm that makes its inputs.

        A few of T5's last gains are 60 times the rest, and would leave the other inputs two bits.
        So inputs and weights share that range equally, as in SmoothQuant (Xiao et al. 2023).
        """
        sizes = jnp.sqrt(jnp.mean(jnp.square(rows), 0))
        smoothing = jnp.sqrt(jnp.maximum(sizes, _TINY) / jnp.maximum(jnp.abs(gains), _TINY))
        values, scales = _quantise(rows / smoothing)
        return cls(values, scales, smoothing)

    def take(self, rows: Int[ArrayLike, "*shape"]) -> "StepKernel":
        """Returns the rows for some of the outputs."""
        values, scales = jax.tree.map(lambda x: jnp.asarray(x)[rows], (self.values, self.scales))
        return StepKernel(values, scales, self.smoothing)

    def restored(self) -> Float[Array, "*outputs inputs"]:
        """Returns the matrix in floating point."""
        rows = self.values if self.scales is None else self.values * self.scales
        return rows if self.smoothing is None else rows * self.smoothing

    def project(self, x: Float[Array, "*shape inputs"]) -> Float[Array, "*shape outputs"]:
        """Multiplies each vector in `x` by the matrix, in the matrix's dtype."""
        vectors = x.reshape(-1, x.shape[-1])
        if self.smoothing is not None:
            vectors *= self.smoothing
        if self.scales is None:
            vectors = vectors.astype(self.values.dtype)
            product = jnp.inner(vectors, self.values, preferred_element_type=jnp.float32)
        else:
            vectors, scales = _quantise(vectors)
            product = jnp.inner(vectors, self.values, preferred_element_type=jnp.int32)
            product = product * scales * self.scales.T
        return product.reshape(*x.shape[:-1], -1)


@functools.partial(jax.jit, static_argnames="dtype")
def step_kernels(stacked: Float[Array, "*layers inputs outputs"], dtype: str) -> list[StepKernel]:
    """Converts a layer's matrix or, if layers are stacked on a first axis, each of theirs."""
    return [StepKernel.of(x.T, dtype) for x in stacked.reshape(-1, *stacked.shape[-2:])]


@jax.jit
def _quantise(rows: Array) -> tuple[Array, Array]:
    """Rounds each row so that its largest magnitude becomes 127, and also returns its scale."""
    largest = jnp.abs(rows).max(1, keepdims=True)
    scales = jnp.where(largest > 0, largest, 1) / _LARGEST
    return jnp.round(rows / scales).astype(jnp.int8), scales
