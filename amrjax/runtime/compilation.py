"""Turns on JAX's persistent cache, so that a second run of a command compiles nothing."""

import jax

from amrjax.runtime.cache import cache_dir


def enable_compilation_cache() -> None:
    """Points JAX's compilation cache at amrjax's cache folder, unless the user has set a folder."""
    if not jax.config.values["jax_compilation_cache_dir"]:
        jax.config.update("jax_compilation_cache_dir", str(cache_dir("compiled")))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.2)
