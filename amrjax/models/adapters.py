"""Low-rank adapters (LoRA; Hu et al. 2022), as operations on trees of weights.

With `model.adapter_rank`, a model's weights come in two parts: the backbone's, which are frozen,
and the trained ones. Those are the adapters, and every layer that the backbone does not have.
"""

import jax.numpy as jnp
from flax.traverse_util import flatten_dict, unflatten_dict

from amrjax.models.network import Params


def join(frozen: Params, trained: Params) -> Params:
    """Returns one tree with the weights of both."""
    return unflatten_dict(flatten_dict(frozen) | flatten_dict(trained)) if frozen else trained


def without(params: Params, frozen: Params) -> Params:
    """Returns the weights that are not in `frozen`."""
    names = flatten_dict(frozen)
    return unflatten_dict(
        {name: x for name, x in flatten_dict(params).items() if name not in names}
    )


def merge_adapters(params: Params) -> Params:
    """Adds each adapter's product to its kernel, for a network that has no adapters."""
    flat = flatten_dict(params)
    for *layer, _ in [name for name in flat if name[-1] == "adapter_down"]:
        down, up = flat.pop((*layer, "adapter_down")), flat.pop((*layer, "adapter_up"))
        flat[*layer, "kernel"] = flat[*layer, "kernel"] + jnp.matmul(down, up, precision="highest")
    return unflatten_dict(flat)
