"""Matrix products in the compute dtype, with hand-written gradients.

JAX's own rules would multiply float32 gradients with bfloat16 operands, which no matmul unit
supports. They would also transpose the gradient, which is often the largest array involved.
"""

import functools
import math

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from amrjax.models.ops.step_kernel import COLLECTION, StepKernel

_FRACTIONS = (0.25, 0.35, 0.45, 0.55, 0.7, 1)
_THIN = 8  # A matrix is thin beside one that has this many times its columns.


@functools.partial(jax.custom_vjp, nondiff_argnums=(2, 3))
def matmul(
    a: Float[Array, "*batch rows inner"],
    b: Float[Array, "*batch _ _"],
    dtype: str,
    transposed: bool = False,
) -> Float[Array, "*batch rows columns"]:
    """Returns `a @ b`, or `a @ b.mT` if `transposed`, accumulated in float32."""
    a, b = a.astype(dtype), b.astype(dtype)
    if transposed and b.ndim == 2:  # On a CPU, XLA widens `a @ b.T` from bfloat16, but not this.
        return jnp.inner(a, b, preferred_element_type=jnp.float32)
    return jnp.matmul(
        a, _transposed_copy(b) if transposed else b, preferred_element_type=jnp.float32
    )


def _forward(a: Array, b: Array, dtype: str, transposed: bool) -> tuple[Array, tuple]:
    # The empty arrays remember each operand's own dtype.
    residuals = [(x.astype(dtype), jnp.zeros(0, x.dtype)) for x in (a, b)]
    return matmul(residuals[0][0], residuals[1][0], dtype, transposed), tuple(residuals)


def _backward(
    dtype: str, transposed: bool, residuals: tuple, gradient: Array
) -> tuple[Array, Array]:
    (a, like_a), (b, like_b) = residuals
    of_a = matmul(gradient, b, dtype, not transposed)
    of_b = outer_sum(gradient, a, dtype) if transposed else outer_sum(a, gradient, dtype)
    return of_a.astype(like_a.dtype), of_b.astype(like_b.dtype)


matmul.defvjp(_forward, _backward)


def outer_sum(
    a: Float[Array, "*batch inner rows"], b: Float[Array, "*batch inner columns"], dtype: str
) -> Float[Array, "*batch rows columns"]:
    """Returns `a.mT @ b`, which is the gradient of a weight matrix."""
    if a.ndim > 2:
        return matmul(_transposed_copy(a), b, dtype)
    if dtype == "float32":
        return matmul(a.T, b, dtype)
    if a.shape[1] > _THIN * b.shape[1]:  # As in an adapter, where copying `b` is far cheaper.
        return _row_major(outer_sum(b, a, dtype)).T  # Or XLA would fold this transpose back in.
    return matmul(_row_major(a.astype(dtype).T), b, dtype)


def _row_major(x: Float[Array, "rows columns"]) -> Float[Array, "rows columns"]:
    """Copies a matrix into row-major order on a CPU, where XLA otherwise widens bfloat16."""

    def copied(x: Array) -> Array:
        return jax.lax.optimization_barrier(x.ravel()).reshape(x.shape)

    return jax.lax.platform_dependent(x, cpu=copied, default=lambda x: x)


def _transposed_copy(x: Float[Array, "*batch rows columns"]) -> Float[Array, "*batch columns rows"]:
    """Transposes a batch of small matrices.

    On a CPU it forces a copy, which makes the matrix product that follows three times as fast.
    """
    return jax.lax.platform_dependent(x.mT, cpu=jax.lax.optimization_barrier, default=lambda x: x)


def project(
    x: Float[Array, "*shape inner"],
    kernel: Float[Array, "_ _"],
    dtype: str,
    transposed: bool = False,
) -> Float[Array, "*shape columns"]:
    """Multiplies each vector in `x` by one matrix."""
    return matmul(x.reshape(-1, x.shape[-1]), kernel, dtype, transposed).reshape(*x.shape[:-1], -1)


def project_leading_rows(
    x: Float[Array, "rows inner"],
    kernel: Float[Array, "inner columns"],
    dtype: str,
    count: Int[Array, ""],
) -> Float[Array, "rows columns"]:
    """Multiplies the first `count` rows of `x` by a matrix, and skips most of the padding rows.

    The result's rows after the first `count` are meaningless. Shapes are fixed at compile time, so
    the function switches to the smallest of a few row counts that is at least `count`. An
    accelerator multiplies all the rows, because it would have to wait for the host to switch.
    """
    sizes = sorted({math.ceil(fraction * len(x)) for fraction in _FRACTIONS})

    def first(size: int, x: Array, kernel: Array) -> Array:
        return jnp.pad(matmul(x[:size], kernel, dtype), ((0, len(x) - size), (0, 0)))

    def fewest(x: Array, kernel: Array) -> Array:
        branches = [functools.partial(first, size) for size in sizes]
        return jax.lax.switch(jnp.sum(count > jnp.array(sizes)), branches, x, kernel)

    every = functools.partial(first, len(x))
    return jax.lax.platform_dependent(x, kernel, cpu=fewest, default=every)


class Linear(nn.Module):
    """A linear layer like `nn.Dense`, on our `matmul`, optionally with a low-rank adapter."""

    features: int
    dtype: str
    use_bias: bool = True
    kernel_init: nn.initializers.Initializer = nn.initializers.xavier_uniform()
    adapter_rank: int = 0

    @nn.compact
    def __call__(self, x: Float[Array, "*shape inner"]) -> Float[Array, "*shape features"]:
        prepared: StepKernel | None = self.get_variable(COLLECTION, "kernel")
        if prepared is None:
            kernel = self.param("kernel", self.kernel_init, (x.shape[-1], self.features))
            y = project(x, kernel, self.dtype)
        else:
            y = prepared.project(x)
        if rank := self.adapter_rank:
            down = self.param("adapter_down", nn.initializers.lecun_normal(), (x.shape[-1], rank))
            up = self.param("adapter_up", nn.initializers.zeros, (rank, self.features))
            y += project(project(x, down, self.dtype), up, self.dtype)
        return y + self.param("bias", nn.initializers.zeros, self.features) if self.use_bias else y
