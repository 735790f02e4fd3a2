"""Chooses the layers that search runs in 8-bit integers, and converts their matrices."""

from typing import Any

import jax
import jax.numpy as jnp
from flax.traverse_util import flatten_dict, unflatten_dict

from amrjax.models.ops.step_kernel import step_kernels


def dtype_of(name: tuple[str, ...], dtype: str) -> str:
    """Returns the dtype of a Transformer layer's matrix, when `int8` or another is asked for."""
    return "float32" if dtype == "int8" and name[-2].startswith("relation_") else dtype


def stacked_kernels(layers: dict[str, Any], is_shared: bool) -> dict[str, Any]:
    """Returns the matrices of an encoder's layers in int8, stacked as their weights are."""

    def converted(name: tuple[str, ...], matrices: jax.Array) -> Any:
        kernels = step_kernels(matrices, dtype_of(name, "int8"))
        return kernels[0] if is_shared else jax.tree.map(lambda *xs: jnp.stack(xs), *kernels)

    flat = flatten_dict(layers)
    return unflatten_dict(
        {name: converted(name, x) for name, x in flat.items() if name[-1] == "kernel"}
    )


def without_kernels(params: dict[str, Any]) -> dict[str, Any]:
    """Returns a Transformer's weights without the matrices that `StepKernel`s have replaced."""
    flat = flatten_dict(params)
    replaced = {x for x in flat if x[-1] == "kernel" and x[0] in ("layers", "output")}
    return unflatten_dict({name: x for name, x in flat.items() if name not in replaced})
