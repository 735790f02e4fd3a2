"""Finds the files that a path, a folder or a glob stands for."""

import glob
from pathlib import Path

from amrjax.runtime.errors import InputError


def list_files(pattern: str) -> list[str]:
    """Returns a file, the visible files under a folder, or the matches of a glob, sorted."""
    path = Path(pattern)
    if path.is_dir():
        candidates = [
            file
            for file in path.rglob("*")
            if not any(part.startswith(".") for part in file.relative_to(path).parts)
        ]
    elif path.exists():
        candidates = [path]
    else:
        candidates = [Path(name) for name in glob.glob(pattern, recursive=True)]  # noqa: PTH207
    if not (files := sorted(str(file) for file in candidates if not file.is_dir())):
        raise InputError(pattern, None, "no such file, and no file in such a folder or glob")
    return files
