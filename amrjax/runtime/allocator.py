"""Sets glibc's allocator up for XLA on a CPU. It reads its settings only when a process starts."""

import ctypes
import os
import platform
import sys

# XLA allocates a training step's workspace anew each time, and with small pages the kernel can
# take as long to map it as the step takes to compute.
FOR_TRAINING = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
# Each step of search allocates aligned buffers. glibc's caches of small chunks keep the scraps
# beside them, so that it cannot use the buffers again, and the heap grows by gigabytes.
FOR_SEARCH = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0"}


def restart_with(settings: dict[str, str]) -> None:
    """Restarts this process with the allocator's settings. The Python API never calls it.

    It does nothing if `GLIBC_TUNABLES` is set, or if a debugger or another program runs us.
    """
    direct = sys.orig_argv[1:] in (sys.argv, ["-m", "amrjax", *sys.argv[1:]])
    if sys.platform == "linux" and direct and settings.keys().isdisjoint(os.environ):
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | settings)


def release_free_memory() -> None:
    """Gives the heap's free pages back to the system, for a process without `FOR_SEARCH`."""
    if platform.libc_ver()[0] == "glibc" and not FOR_SEARCH.items() <= os.environ.items():
        ctypes.CDLL(None).malloc_trim(0)
