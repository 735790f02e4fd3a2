"""Finds cache folders that only the user can write, as compiled programs need.

Whoever can write a compiled program into the cache can run code as the user who loads it.
"""

import functools
import logging
import os
import stat
import sys
from pathlib import Path

from amrjax.runtime.cache import cache_dir

log = logging.getLogger(__name__)


def private_cache_dir(kind: str) -> Path | None:
    """Creates a cache folder for the user alone. The result is None if it cannot be trusted."""
    folder = cache_dir(kind)
    try:
        folder.mkdir(0o700, exist_ok=True)
        exposed = _exposed_part(folder := folder.resolve())
    except OSError:  # The cache is read-only.
        return None
    if exposed:
        _warn_once(exposed)
    return None if exposed else folder


def _exposed_part(folder: Path) -> Path | None:
    """Returns the folder, or one above it, through which others could replace its content."""
    if sys.platform == "win32":  # Its modes say nothing of other users.
        return None
    if (own := folder.stat()).st_uid != os.geteuid() or _others_can_write(own):
        return folder
    # In a sticky folder, such as `/tmp`, nobody can rename what belongs to another.
    for parent, status in ((x, x.stat()) for x in folder.parents):
        is_shared = _others_can_write(status) and not status.st_mode & stat.S_ISVTX
        if is_shared or status.st_uid not in (0, os.geteuid()):
            return parent
    return None


def _others_can_write(status: os.stat_result) -> bool:
    has_group = status.st_mode & stat.S_IWGRP and not _is_users_own_group(status.st_gid)
    return bool(status.st_mode & stat.S_IWOTH or has_group)


def _is_users_own_group(number: int) -> bool:
    """Many systems give each user a group of their own, and make new folders writable by it."""
    import grp  # Windows lacks these two.
    import pwd

    try:
        user, group = pwd.getpwuid(os.geteuid()), grp.getgrgid(number)
    except KeyError:
        return False
    return group.gr_name == user.pw_name and set(group.gr_mem) <= {user.pw_name}


@functools.cache
def _warn_once(exposed: Path) -> None:
    log.warning(
        "warning: others can write to %s, so compiled programs are not kept or loaded there. Set "
        "AMRJAX_CACHE to a folder that only you can write",
        exposed,
    )
