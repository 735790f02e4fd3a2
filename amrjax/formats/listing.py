"""Finds the files that a path, a folder or a glob stands for."""

import contextlib
import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from amrjax.runtime.errors import InputError


def list_files(pattern: str) -> list[str]:
    """Returns a file, the visible files under a folder, or the matches of a glob, sorted."""
    path = Path(pattern)
    if path.is_dir():
        candidates = [folder / name for folder, names in walk(path) for name in names]
    elif path.exists():
        candidates = [path]
    else:
        candidates = [Path(name) for name in glob.glob(pattern, recursive=True)]  # noqa: PTH207
    if not (files := sorted(str(file) for file in candidates if not file.is_dir())):
        raise InputError(pattern, None, "no such file, and no file in such a folder or glob")
    return files


def walk(top: Path) -> Iterator[tuple[Path, list[str]]]:
    """Yields each visible folder under `top`, with its visible files' names.

    Symbolic links are followed, and a folder that several of them lead to is visited once.
    """
    seen = set()
    for name, folders, files in os.walk(top, followlinks=True):
        if (real := Path(name).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(x for x in folders if not x.startswith("."))
        yield Path(name), [x for x in files if not x.startswith(".")]


def files_matching(patterns: Iterable[str]) -> list[str]:
    """Returns the files that the patterns match now. A pattern may match none."""
    files = []
    for pattern in filter(None, patterns):
        with contextlib.suppress(InputError):
            files += list_files(pattern)
    return files
