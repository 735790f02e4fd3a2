"""The folder for what can be made again: datasets, prepared arrays and compiled programs."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import platformdirs

from amrjax.errors import InputError


def cache_dir(kind: str) -> Path:
    """`kind` under `$AMRJAX_CACHE`, or else under the user's cache folder."""
    root = os.environ.get("AMRJAX_CACHE") or platformdirs.user_cache_dir("amrjax")
    return Path(root).expanduser().absolute() / kind


def content_key(*values: Any) -> str:
    """A folder name for what is made from these plain values."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:24]


def file_hash(path: str) -> str:
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(path, None, error.strerror or str(error)) from None


def are_unchanged(hashes: Mapping[str, str]) -> bool:
    """Whether each file has its SHA-256 still. One that is gone does not count as changed."""
    return all(file_hash(path) == sha256 for path, sha256 in hashes.items() if Path(path).exists())
