"""Writes files atomically, so that a reader or a killed run never sees half of one."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from etils import epath


def is_local(path: epath.PathLike) -> bool:
    """Returns whether a path is on a file system, and not in a bucket such as `gs://name/run`."""
    return "://" not in os.fspath(path)


@contextlib.contextmanager
def open_atomically(path: epath.PathLike) -> Iterator[IO[bytes]]:
    """Opens a temporary file for writing, and moves it to `path` once it is complete."""
    if not is_local(path):  # A bucket shows an object only once it is whole.
        with epath.Path(path).open("wb") as file:
            yield file
        return
    partial = Path(path).with_name(f".{Path(path).name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, error.filename or os.fspath(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: epath.PathLike, content: bytes) -> None:
    """Replaces a file's content in one step."""
    with open_atomically(path) as file:
        file.write(content)
