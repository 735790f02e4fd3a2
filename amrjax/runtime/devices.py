"""What using a model asks of an accelerator."""

import os

import jax


def share_accelerator_memory() -> None:
    """Makes JAX take a GPU's memory as it is needed, and not three quarters of it at the start.

    It has no effect if the user has chosen, or if JAX has started already, as it has in training.
    """
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def has_accelerator() -> bool:
    """Returns whether models run on a GPU or a TPU."""
    share_accelerator_memory()
    return jax.default_backend() != "cpu"


def runs_in_int8(setting: bool | str) -> bool:
    """Returns what a value of `search.int8` stands for. With `auto`, only a CPU gains from int8."""
    if setting != "auto":
        return bool(setting)
    return os.environ.get("AMRJAX_INT8") != "0" and not has_accelerator()
