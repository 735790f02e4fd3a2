"""Writing a file so that a reader, or a run that is killed, sees the old one or the new one."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from etils import epath


def is_local(path: epath.PathLike) -> bool:
    """False for a bucket, such as `gs://name/run`."""
    return "://" not in os.fspath(path)


@contextlib.contextmanager
def atomically(path: epath.PathLike) -> Iterator[IO[bytes]]:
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
    with atomically(path) as file:
        file.write(content)
