"""Locates the on-disk cache, and computes the hashes that name what is stored in it.

The cache holds datasets, prepared arrays and compiled programs.
"""

import contextlib
import functools
import hashlib
import json
import os
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import platformdirs

from amrjax.runtime.errors import InputError


def cache_dir(kind: str) -> Path:
    """Returns the folder `kind` under `$AMRJAX_CACHE`, or else under the user's cache folder.

    A cache that is not there yet is created for the user alone.
    """
    given = os.environ.get("AMRJAX_CACHE") or platformdirs.user_cache_dir("amrjax")
    root = Path(given).expanduser().absolute()
    with contextlib.suppress(OSError):  # Whatever needs to write there will report it.
        for folder in (x for x in (*reversed(root.parents), root) if not x.exists()):
            folder.mkdir(0o700, exist_ok=True)
    return root / kind


def content_key(*values: Any) -> str:
    """Returns a short hash of values that JSON can hold, for use as a folder's name."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:24]


@functools.cache
def code_version(packages: tuple[str, ...], libraries: tuple[str, ...]) -> str:
    """Returns a hash of the named amrjax subpackages' source and the named libraries' versions.

    The hash is part of each cache key, so a cached result is rebuilt whenever the code that made it
    changes.
    """
    root = Path(__file__).parents[1]
    files = sorted(file for package in packages for file in (root / package).rglob("*.py"))
    return content_key([file_hash(str(file)) for file in files], list(map(version, libraries)))


def file_hash(path: str) -> str:
    """Returns the SHA-256 of a file's content."""
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(path, None, error.strerror or str(error)) from None


def files_are_unchanged(hashes: Mapping[str, str]) -> bool:
    """Returns whether each file still has the given SHA-256. A missing file counts as unchanged."""
    return all(file_hash(path) == sha256 for path, sha256 in hashes.items() if Path(path).exists())
