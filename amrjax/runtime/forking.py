"""Refuses to use JAX in a forked process, where it would hang."""

import os
import sys

from amrjax.runtime.errors import AmrjaxError

_first_user: dict[str, int] = {}


def require_unforked() -> None:
    """Raises an error if this process was forked from one that had already used JAX."""
    if _first_user.setdefault("process", os.getpid()) != os.getpid():
        raise AmrjaxError(
            "this process was forked after a model was loaded or JAX had run, and JAX's threads do "
            "not survive a fork. Start workers with the spawn method, as in "
            'multiprocessing.get_context("spawn"), and load the model in each'
        )


def watch_for_forks() -> None:
    """Makes `require_unforked` also notice a parent that has used JAX without amrjax."""

    def note_use_of_jax() -> None:
        # JAX has no public way to ask whether it has started, short of starting it.
        bridge = sys.modules.get("jax._src.xla_bridge")
        if bridge and bridge.backends_are_initialized():
            _first_user.setdefault("process", os.getpid())

    if sys.platform != "win32":
        os.register_at_fork(before=note_use_of_jax)
