"""Fetches public files from the web or from `data.manual_dir`, and checks their SHA-256."""

import gzip
import hashlib
import itertools
import logging
import re
import tarfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pooch

from amrjax.runtime.cache import cache_dir
from amrjax.runtime.errors import AmrjaxError, InputError

pooch.get_logger().setLevel(logging.ERROR)
_RETRIES = 3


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


class Archive(NamedTuple):
    """A repository's `.tar.gz` archive, and the checksum of the files in it that are needed.

    GitHub does not promise an archive's bytes, so the archive has no checksum of its own.

    Attributes:
        members: A regular expression that matches the whole path of each needed file, without the
            archive's top folder.
        sha256: The `members_hash` of those files.
        name: The archive's local name.
    """

    url: str
    members: str
    sha256: str
    name: str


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
            path = cache_dir("downloads") / download.sha256 / download.name
            paths[download] = _retrieve(download.url, download.sha256, path)
    except (OSError, ValueError) as error:
        raise _download_error(download.name, error, missing, manual_dir) from None
    return [str(paths[download]) for download in downloads]


def fetch_archive(archive: Archive, manual_dir: str) -> str:
    """Returns the local path of an archive, downloading it if it is not in `manual_dir`."""
    if manual_dir and (path := _find(archive.name, manual_dir)):
        if not _is_intact(archive, path):
            cause = f"the SHA-256 of the files in it is not {archive.sha256}"
            raise InputError(str(path), None, f"{cause}; get it again from {archive.url}")
        return str(path)
    path = cache_dir("downloads") / archive.sha256 / archive.name
    if path.exists() and _is_intact(archive, path):
        return str(path)
    try:
        path.unlink(missing_ok=True)
        _retrieve(archive.url, None, path)
        if not _is_intact(archive, path):
            path.unlink()
            raise ValueError  # As pooch does for a wrong checksum.
    except (OSError, ValueError) as error:
        raise _download_error(archive.name, error, [archive], manual_dir) from None
    return str(path)


def read_members(path: str, members: str) -> Iterator[tuple[str, bytes]]:
    """Yields the path and content of each file in an archive that `members` matches.

    The paths omit the archive's top folder. Nothing is extracted to disk.
    """
    with tarfile.open(path) as archive:
        for member in archive:
            name = member.name.partition("/")[2]
            is_needed = member.isfile() and re.fullmatch(members, name)
            if is_needed and (file := archive.extractfile(member)):
                yield name, file.read()


def members_hash(path: str, members: str) -> str:
    """Returns the SHA-256 of what `sha256sum` prints for an archive's members, sorted by path."""
    hashes = sorted((n, hashlib.sha256(x).hexdigest()) for n, x in read_members(path, members))
    listing = "".join(f"{sha256}  {name}\n" for name, sha256 in hashes)
    return hashlib.sha256(listing.encode()).hexdigest()


def _retrieve(url: str, sha256: str | None, path: Path) -> Path:
    """Downloads a file unless it is there and whole, and tries again if that fails."""
    registry, urls = {path.name: sha256}, {path.name: url}
    store = pooch.Pooch(path.parent, "", registry, urls, retry_if_failed=_RETRIES)
    return Path(store.fetch(path.name))


def _is_intact(archive: Archive, path: Path) -> bool:
    try:
        return members_hash(str(path), archive.members) == archive.sha256
    except (tarfile.TarError, zlib.error, EOFError, gzip.BadGzipFile):
        return False


def _download_error(
    name: str, error: Exception, missing: Sequence[Download | Archive], manual_dir: str
) -> AmrjaxError:
    where = manual_dir or "a folder, and set --config.data.manual_dir to it"
    reason = "its SHA-256 is wrong" if type(error) is ValueError else str(error) or repr(error)
    return AmrjaxError(
        f"could not download {name} ({reason}). Put these files in {where}:"
        + "".join(f"\n  {d.name} from {d.url}" for d in missing)
    )


def _find(name: str, folder: str) -> Path | None:
    """Returns the file of this name in a folder or, failing that, in any folder under it."""
    candidates = itertools.chain([Path(folder, name)], Path(folder).rglob(name))
    return next(filter(Path.is_file, candidates), None)
