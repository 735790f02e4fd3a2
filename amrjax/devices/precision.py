"""Which dtype a device multiplies best in."""

from typing import Literal

import jax


def best_dtype() -> Literal["float32", "bfloat16"]:
    """bfloat16 on TPUs, and on NVIDIA's GPUs from Ampere on."""
    device = jax.local_devices()[0]
    major = str(getattr(device, "compute_capability", "")).partition(".")[0]
    native = device.platform == "tpu" or (major.isdecimal() and int(major) >= 8)
    return "bfloat16" if native else "float32"
