"""Fetches public files from the web or from `data.manual_dir`, and checks their SHA-256."""

import itertools
import logging
from pathlib import Path
from typing import NamedTuple

import pooch

from amrjax.runtime.cache import cache_dir
from amrjax.runtime.errors import AmrjaxError, InputError

pooch.get_logger().setLevel(logging.ERROR)


class Download(NamedTuple):
    """A public file's URL and checksum.

    `saved_as` is a local name for the file, for when the name in its URL might clash with another.
    """

    url: str
    sha256: str
    saved_as: str = ""

    @property
    def name(self) -> str:
        return self.saved_as or self.url.rpartition("/")[2]


def fetch(downloads: list[Download], manual_dir: str) -> list[str]:
    """Returns the local path of each file, downloading any that is not in `manual_dir`."""
    paths = {d: path for d in downloads if manual_dir and (path := _find(d.name, manual_dir))}
    for download, path in paths.items():
        if pooch.file_hash(path) != download.sha256:
            cause = f"its SHA-256 is not {download.sha256}; get it again from {download.url}"
            raise InputError(str(path), None, cause)
    missing = [download for download in downloads if download not in paths]
    try:
        for download in missing:
            folder = cache_dir("downloads") / download.sha256
            paths[download] = pooch.retrieve(download.url, download.sha256, download.name, folder)
    except (OSError, ValueError) as error:
        where = manual_dir or "a folder, and set --config.data.manual_dir to it"
        reason = "its SHA-256 is wrong" if type(error) is ValueError else type(error).__name__
        raise AmrjaxError(
            f"could not download {download.name} ({reason}). Put these files in {where}:"
            + "".join(f"\n  {d.name} from {d.url}" for d in missing)
        ) from None
    return [str(paths[download]) for download in downloads]


def _find(name: str, folder: str) -> Path | None:
    """Returns the file of this name in a folder or, failing that, in any folder under it."""
    candidates = itertools.chain([Path(folder, name)], Path(folder).rglob(name))
    return next(filter(Path.is_file, candidates), None)
