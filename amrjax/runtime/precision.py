"""Chooses the dtype of matrix products for `model.dtype=auto`."""

from typing import Literal

import jax


def best_dtype() -> Literal["float32", "bfloat16"]:
    """Returns bfloat16 on TPUs and on NVIDIA's GPUs from Ampere on, and float32 elsewhere."""
    device = jax.local_devices()[0]
    major = str(getattr(device, "compute_capability", "")).partition(".")[0]
    native = device.platform == "tpu" or (major.isdecimal() and int(major) >= 8)
    return "bfloat16" if native else "float32"
