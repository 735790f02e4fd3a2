"""A scan that computes the gradients of its weight matrices once, after the loop.

Under `lax.scan`, each step of the backward pass would compute a whole matrix's gradient from a
few rows and add it to a total. One product over the rows of all steps is far cheaper.
"""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from amrjax.models.ops.matmul import matmul, outer_sum

Matrices = Mapping[str, Float[Array, "..."]]
Multiply = Callable[[str, Float[Array, "..."]], Float[Array, "..."]]
"""A function that multiplies an array by the weight matrix with the given name.

If the name refers to a batch of matrices, each example is multiplied by its own matrix.
"""
Advance = Callable[[Multiply, Any, Any, Any], tuple[Any, Any]]
"""One step of a recurrence: (multiply, constants, state, input) -> (state, output).

The step must multiply by each weight matrix exactly once.
"""


def multiplier(matrices: Matrices, dtype: str) -> Multiply:
    """Returns a function that multiplies by any of these matrices, given its name."""

    def multiply(name: str, x: Array) -> Array:
        matrix = matrices[name]
        rows = x.reshape(*matrix.shape[:-2], -1, x.shape[-1])
        return matmul(rows, matrix, dtype).reshape(*x.shape[:-1], -1)

    return multiply


@functools.partial(jax.custom_vjp, nondiff_argnums=(0, 1))
def recurrent_scan(
    advance: Advance, dtype: str, matrices: Matrices, constants: Any, state: Any, inputs: Any
) -> tuple[Any, Any]:
    """Scans `advance` over the inputs, and returns the last state and the stacked outputs.

    `advance` must take every array that it uses as an argument, and not from a closure.
    """
    multiply = multiplier(jax.tree.map(lambda x: x.astype(dtype), matrices), dtype)
    return jax.lax.scan(functools.partial(advance, multiply, constants), state, inputs)


@jax.custom_jvp
def _tap(product: Float[Array, "*shape"], probe: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
    """Returns `product` unchanged, and gives `probe` the same gradient as `product`.

    Differentiating with respect to a dummy `probe` thus reveals the gradient of each step's
    product.
    """
    return product


_tap.defjvp(lambda primals, tangents: (primals[0], tangents[0] + tangents[1]))


def _forward(
    advance: Advance, dtype: str, matrices: Matrices, constants: Any, state: Any, inputs: Any
) -> tuple[Any, tuple]:
    plain = multiplier(jax.tree.map(lambda x: x.astype(dtype), matrices), dtype)

    def step(constants: Any, state: Any, given: tuple) -> tuple[Any, tuple]:
        (item, probes), operands = given, {}

        def multiply(name: str, x: Array) -> Array:
            operands[name] = x.astype(dtype)
            return _tap(plain(name, x), probes[name]) if probes else plain(name, x)

        state, output = advance(multiply, constants, state, item)
        return state, (output, operands)

    def scan(probes: Matrices, constants: Any, state: Any, inputs: Any) -> tuple[Any, Matrices]:
        last, (outputs, operands) = jax.lax.scan(
            functools.partial(step, constants), state, (inputs, probes)
        )
        return (last, outputs), operands

    shapes = jax.eval_shape(scan, {}, constants, state, inputs)[1]
    probes = {k: jnp.zeros((*x.shape[:-1], matrices[k].shape[-1])) for k, x in shapes.items()}
    result, pull_back, operands = jax.vjp(scan, probes, constants, state, inputs, has_aux=True)
    return result, (pull_back, operands, matrices)


def _backward(_: Advance, dtype: str, residuals: tuple, gradient: Any) -> tuple:
    pull_back, operands, matrices = residuals
    of_products, *rest = pull_back(gradient)

    def of_matrix(matrix: Array, *sides: Array) -> Array:
        own = matrix.shape[:-2]
        a, b = (jnp.moveaxis(x, 0, len(own)).reshape(*own, -1, x.shape[-1]) for x in sides)
        return outer_sum(a, b, dtype)

    return jax.tree.map(of_matrix, matrices, operands, of_products), *rest


recurrent_scan.defvjp(_forward, _backward)
