"""Low-rank adapters (LoRA; Hu et al. 2022), as operations on trees of weights.

With `model.adapter_rank`, a model's weights come in two trees. The frozen tree has the pretrained
weights. The trained tree has the adapters, and every layer that the pretrained model lacks.
"""

import jax.numpy as jnp
from flax.traverse_util import flatten_dict, unflatten_dict

from amrjax.models.network import Params


def join(frozen: Params, trained: Params) -> Params:
    """Merges the frozen weights and the trained weights into one parameter tree."""
    return unflatten_dict(flatten_dict(frozen) | flatten_dict(trained)) if frozen else trained


def without(params: Params, frozen: Params) -> Params:
    """Returns the weights that are not in `frozen`."""
    names = flatten_dict(frozen)
    return unflatten_dict(
        {name: x for name, x in flatten_dict(params).items() if name not in names}
    )


def merge_adapters(params: Params) -> Params:
    """Folds each LoRA adapter into its layer's kernel, and returns weights without adapters."""
    flat = flatten_dict(params)
    for *layer, _ in [name for name in flat if name[-1] == "adapter_down"]:
        down, up = flat.pop((*layer, "adapter_down")), flat.pop((*layer, "adapter_up"))
        flat[*layer, "kernel"] = flat[*layer, "kernel"] + jnp.matmul(down, up, precision="highest")
    return unflatten_dict(flat)
