"""A scan that leaves the gradients of its matrices until the end.

Under `lax.scan`, each step of the backward pass would make a whole matrix's gradient from a few
rows and add it to a total. One product over the rows of all steps is far cheaper.
"""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from amrjax.models.products import matmul, outer_sum

Matrices = Mapping[str, Float[Array, "..."]]
Times = Callable[[str, Float[Array, "..."]], Float[Array, "..."]]
"""Multiplies by the matrix of that name, or by each row's own if there is one for each row."""
Advance = Callable[[Times, Any, Any, Any], tuple[Any, Any]]
"""From (times, constants, state, input) to (state, output). It uses each matrix just once."""


def multiplier(matrices: Matrices, dtype: str) -> Times:
    def times(name: str, x: Array) -> Array:
        matrix = matrices[name]
        rows = x.reshape(*matrix.shape[:-2], -1, x.shape[-1])
        return matmul(rows, matrix, dtype).reshape(*x.shape[:-1], -1)

    return times


@functools.partial(jax.custom_vjp, nondiff_argnums=(0, 1))
def recur(
    advance: Advance, dtype: str, matrices: Matrices, constants: Any, state: Any, inputs: Any
) -> tuple[Any, Any]:
    """The last state, and the stacked outputs. `advance` may not close over an array."""
    times = multiplier(jax.tree.map(lambda x: x.astype(dtype), matrices), dtype)
    return jax.lax.scan(functools.partial(advance, times, constants), state, inputs)


@jax.custom_jvp
def _tap(product: Float[Array, "*shape"], probe: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
    """The product as it is. The probe is never read, but gets the product's gradient."""
    return product


_tap.defjvp(lambda primals, tangents: (primals[0], tangents[0] + tangents[1]))


def _forward(
    advance: Advance, dtype: str, matrices: Matrices, constants: Any, state: Any, inputs: Any
) -> tuple[Any, tuple]:
    multiply = multiplier(jax.tree.map(lambda x: x.astype(dtype), matrices), dtype)

    def step(constants: Any, state: Any, given: tuple) -> tuple[Any, tuple]:
        (item, probes), operands = given, {}

        def times(name: str, x: Array) -> Array:
            operands[name] = x.astype(dtype)
            return _tap(multiply(name, x), probes[name]) if probes else multiply(name, x)

        state, output = advance(times, constants, state, item)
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


def _backward(_: Advance, dtype: str, kept: tuple, gradient: Any) -> tuple:
    pull_back, operands, matrices = kept
    of_products, *rest = pull_back(gradient)

    def of_matrix(matrix: Array, *sides: Array) -> Array:
        own = matrix.shape[:-2]
        a, b = (jnp.moveaxis(x, 0, len(own)).reshape(*own, -1, x.shape[-1]) for x in sides)
        return outer_sum(a, b, dtype)

    return jax.tree.map(of_matrix, matrices, operands, of_products), *rest


recur.defvjp(_forward, _backward)
