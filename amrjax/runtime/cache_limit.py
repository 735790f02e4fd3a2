"""Lists what the cache holds, and keeps it within its size limit."""

import contextlib
import os
import re
import shutil
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from amrjax.runtime.cache import cache_dir
from amrjax.runtime.errors import AmrjaxError

_KEY = "[0-9a-f]{24}"
# `AMRJAX_CACHE` may hold a user's own files too, so only these paths are ever deleted.
_ENTRIES = {
    "compiled": ("*", ".+-[0-9a-f]{64}-cache"),
    "traced": ("*", _KEY),
    "downloads": ("*", "[0-9a-f]{64}"),
    "datasets": ("*", _KEY),
    "registered": ("*/*", _KEY),
    "parses": ("*", _KEY),
    "prepared": ("*", _KEY),
    "tagger_states": ("*", _KEY),
    "weights": ("*", _KEY),
    "tfds": ("*", "wmt16_translate"),
}
KINDS = tuple(_ENTRIES)
_DEFAULT_GIGABYTES = 20
_HOUR, _DAY = 3_600, 86_400


class CacheEntry(NamedTuple):
    """A file or folder that can be made again, with its bytes and the time of its last use."""

    kind: str
    path: Path
    size: int
    used: float


def size_limit() -> float:
    """Returns the most bytes that the cache keeps, which `$AMRJAX_CACHE_GB` sets."""
    given = os.environ.get("AMRJAX_CACHE_GB") or str(_DEFAULT_GIGABYTES)
    if not re.fullmatch(r"\d+(\.\d+)?", given):
        raise AmrjaxError(f"AMRJAX_CACHE_GB is {given!r}, and not a number of gigabytes")
    return float(given) * 1e9


def list_entries() -> list[CacheEntry]:
    """Returns all that is in the cache, least recently used first."""
    entries = []
    for kind, (places, name) in _ENTRIES.items():
        for path in (x for x in cache_dir(kind).glob(places) if re.fullmatch(name, x.name)):
            with contextlib.suppress(OSError):  # Another process may delete it meanwhile.
                files = [x.lstat() for x in (path, *path.rglob("*")) if not x.is_dir()]
                times = (max(x.st_atime, x.st_mtime) for x in files)
                used = max([path.lstat().st_mtime, *times])
                entries.append(CacheEntry(kind, path, sum(x.st_size for x in files), used))
    return sorted(entries, key=lambda x: x.used)


def delete(entries: Iterable[CacheEntry]) -> None:
    """Deletes entries."""
    for entry in entries:
        if entry.path.is_dir() and not entry.path.is_symlink():
            shutil.rmtree(entry.path)
        else:
            entry.path.unlink(missing_ok=True)


def trim_now_and_then() -> None:
    """Deletes the least recently used entries that are over the limit, at most once an hour.

    What was used in the last day stays, since a running job may still need it.
    """
    limit, marker, now = size_limit(), cache_dir("trimmed"), time.time()
    with contextlib.suppress(OSError):  # The cache may be read-only, or not be there yet.
        if marker.exists() and marker.stat().st_mtime > now - _HOUR:
            return
        marker.touch()
        entries = list_entries()
        size = sum(x.size for x in entries)
        for entry in entries:
            if size > limit and entry.used < now - _DAY:
                delete([entry])
                size -= entry.size
