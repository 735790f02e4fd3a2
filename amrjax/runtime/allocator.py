"""Asks glibc for huge pages, which make training on a CPU up to twice as fast.

XLA allocates a step's workspace anew each time, and with small pages the kernel can take as long
to map it as the step takes to compute. glibc reads the setting only when a process starts.
"""

import os
import sys

HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}


def restart_with_huge_pages() -> None:
    """Restarts this process with glibc's huge pages turned on. The Python API never calls it.

    It does nothing if `GLIBC_TUNABLES` is set, or if a debugger or another program runs us.
    """
    direct = sys.orig_argv[1:] in (sys.argv, ["-m", "amrjax", *sys.argv[1:]])
    if sys.platform == "linux" and direct and HUGE_PAGES.keys().isdisjoint(os.environ):
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | HUGE_PAGES)
