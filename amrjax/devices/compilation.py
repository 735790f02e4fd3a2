"""JAX's persistent cache, so that a second run of a command compiles nothing."""

import jax

from amrjax.cache import cache_dir


def keep_compiled_programs() -> None:
    """Leaves alone a cache folder that the user has set."""
    if not jax.config.values["jax_compilation_cache_dir"]:
        jax.config.update("jax_compilation_cache_dir", str(cache_dir("compiled")))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.2)
