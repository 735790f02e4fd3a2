"""Turns on JAX's persistent cache, so that a second run of a command compiles nothing."""

import logging
import uuid

import jax
from etils import epath
from jax.experimental.compilation_cache.compilation_cache import reset_cache

from amrjax.runtime import hosts
from amrjax.runtime.cache import cache_dir

log = logging.getLogger(__name__)


def enable_compilation_cache() -> None:
    """Points JAX's compilation cache at amrjax's cache folder, unless the user has set a folder."""
    if not jax.config.values["jax_compilation_cache_dir"]:
        jax.config.update("jax_compilation_cache_dir", str(cache_dir("compiled")))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.2)


def forgo_unshared_cache() -> None:
    """Turns the cache off in a job on GPUs whose hosts do not all see the same folder.

    XLA divides the autotuning of a program among the processes, and each waits for the others'
    results. Only process 0 writes JAX's cache. So with a folder of its own, it would find the
    program there on a second run, skip its share, and leave the others waiting.
    """
    if not hosts.has_others() or jax.default_backend() != "gpu":
        return
    folder = epath.Path(jax.config.values["jax_compilation_cache_dir"])

    def leave_marker() -> str:
        folder.mkdir(parents=True, exist_ok=True)
        (marker := folder / f"shared-{uuid.uuid4().hex}").write_bytes(b"")
        return marker.name

    marker = folder / hosts.on_leader(leave_marker)
    is_shared = all(hosts.gather(marker.exists()))
    hosts.on_leader(marker.unlink)
    if not is_shared:
        log.warning("warning: the hosts do not share %s, so compiled programs are not kept", folder)
        jax.config.update("jax_enable_compilation_cache", False)
        reset_cache()
