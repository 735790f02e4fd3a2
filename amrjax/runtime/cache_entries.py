"""Files and folders in the cache that carry checksums, so that a damaged one is made again."""

import contextlib
import hashlib
import json
import shutil
from collections.abc import Callable
from pathlib import Path

import filelock
import pydantic

from amrjax.runtime.cache import file_hash
from amrjax.runtime.cache_limit import trim_now_and_then
from amrjax.runtime.files import write_atomically

_DIGEST_SIZE = hashlib.sha256().digest_size
_SEAL = ".checksums.json"


def remembered(path: Path, make: Callable[[], bytes]) -> bytes:
    """Returns a file's stored content. If it is missing or damaged, this makes and stores it."""
    with contextlib.suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(content := stored[_DIGEST_SIZE:]).digest() == stored[:_DIGEST_SIZE]:
            _mark_as_used(path)
            return content
    content = make()
    with contextlib.suppress(OSError):  # A read-only cache only costs time.
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, hashlib.sha256(content).digest() + content)
    trim_now_and_then()
    return content


def seal(folder: Path) -> None:
    """Records the checksums of the files that a folder has now. A file must not change later."""
    known = _read_seal(folder) or {}
    # A file that is still being written is hidden.
    names = (x.relative_to(folder).as_posix() for x in folder.rglob("[!.]*") if x.is_file())
    hashes = {x: known.get(x) or file_hash(str(folder / x)) for x in names}
    write_atomically(folder / _SEAL, json.dumps(hashes).encode())
    trim_now_and_then()


def is_intact(folder: Path) -> bool:
    """Returns whether a folder is sealed and unchanged. A damaged one is deleted.

    The caller must hold `lock_of(folder)`.
    """
    if not (folder / _SEAL).exists():
        return False
    hashes = {folder / name: own for name, own in (_read_seal(folder) or {}).items()}
    if not hashes or any(not x.is_file() or file_hash(str(x)) != hashes[x] for x in hashes):
        shutil.rmtree(folder)
        return False
    _mark_as_used(folder)
    return True


def lock_of(folder: Path) -> filelock.BaseFileLock:
    """Returns the lock that lets one process at a time fill or check a folder."""
    return filelock.FileLock(folder.with_suffix(".lock"))


def _read_seal(folder: Path) -> dict[str, str] | None:
    with contextlib.suppress(OSError, pydantic.ValidationError):
        return pydantic.TypeAdapter(dict[str, str]).validate_json((folder / _SEAL).read_bytes())
    return None


def _mark_as_used(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.touch()
