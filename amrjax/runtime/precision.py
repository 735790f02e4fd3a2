"""Chooses the dtype and the precision of matrix products."""

import contextlib
from collections.abc import Iterator
from typing import Literal, cast

import jax


def best_dtype() -> Literal["float32", "bfloat16"]:
    """Returns bfloat16 on TPUs and on NVIDIA's GPUs from Ampere on, and float32 elsewhere."""
    device = jax.local_devices()[0]
    major = str(getattr(device, "compute_capability", "")).partition(".")[0]
    native = device.platform == "tpu" or (major.isdecimal() and int(major) >= 8)
    return "bfloat16" if native else "float32"


def compute_dtype(dtype: str) -> Literal["float32", "bfloat16"]:
    """Returns the dtype that a value of `model.dtype` stands for on this machine."""
    return best_dtype() if dtype == "auto" else cast(Literal["float32", "bfloat16"], dtype)


@contextlib.contextmanager
def matmul_precision(dtype: str) -> Iterator[None]:
    """Traces a float32 model's matrix products in full precision, within a `with` block.

    By default a TPU rounds their operands to bfloat16, and a recent GPU rounds them to TF32.
    """
    is_exact = compute_dtype(dtype) == "float32"
    with jax.default_matmul_precision("highest") if is_exact else contextlib.nullcontext():
        yield
