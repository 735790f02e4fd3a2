"""Turns on JAX's persistent cache, so that a second run of a command compiles nothing."""

import contextlib
from pathlib import Path

import jax
from jax._src.compilation_cache import decompress_executable

from amrjax.runtime.cache_limit import trim_now_and_then
from amrjax.runtime.private_folders import private_cache_dir

_CLOCK_SLACK = 5  # In seconds. Some file systems round their times.


def enable_compilation_cache() -> None:
    """Points JAX's compilation cache at amrjax's cache folder, unless the user has set a folder."""
    if jax.config.values["jax_compilation_cache_dir"]:
        return
    if folder := private_cache_dir("compiled"):
        trim_now_and_then()
        remove_damaged_programs(folder)
        jax.config.update("jax_compilation_cache_dir", str(folder))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.2)


def remove_damaged_programs(folder: Path) -> None:
    """Checks each entry that has changed since the last check, and deletes any that is damaged.

    JAX does not write an entry atomically, and never replaces one that it cannot read.
    """
    with contextlib.suppress(OSError):  # The cache may be read-only.
        marker = folder / "checked"
        since = marker.stat().st_mtime - _CLOCK_SLACK if marker.exists() else 0
        for path in folder.glob("*-cache"):
            try:
                if path.stat().st_ctime >= since:
                    decompress_executable(path.read_bytes())
            except Exception:  # The kind depends on the compression library that JAX has found.
                path.unlink(missing_ok=True)
        marker.touch()
