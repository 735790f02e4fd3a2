"""Refuses to use JAX in a forked process, where it would hang."""

import os

from amrjax.runtime.errors import AmrjaxError

_first_user: dict[str, int] = {}


def require_unforked() -> None:
    """Raises an error if this process was forked from one that had already used a model."""
    if _first_user.setdefault("process", os.getpid()) != os.getpid():
        raise AmrjaxError(
            "this process was forked after a model was loaded, and JAX's threads do not survive a "
            "fork. Start workers with the spawn method, as in "
            'multiprocessing.get_context("spawn"), and load the model in each'
        )
