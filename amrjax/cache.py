"""The folder for what can be made again: datasets, prepared arrays and compiled programs."""

import os
from pathlib import Path

import platformdirs


def cache_dir(kind: str) -> Path:
    """`kind` under `$AMRJAX_CACHE`, or else under the user's cache folder."""
    root = os.environ.get("AMRJAX_CACHE") or platformdirs.user_cache_dir("amrjax")
    return Path(root).expanduser().absolute() / kind
