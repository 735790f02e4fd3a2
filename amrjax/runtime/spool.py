"""Stores an iterable's values on disk, so that they can be read repeatedly in little memory."""

import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

T = TypeVar("T")
_BYTES_IN_MEMORY = 16_000_000


class Spool(Generic[T]):
    """A sequence of values, pickled to a temporary file once they are many.

    The file is deleted even if the process is killed.
    """

    def __init__(self, items: Iterable[T]) -> None:
        self._file, self._count = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY), 0  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        for item in items:
            try:
                pickle.dump(item, self._file)
            except OSError as error:  # The file has no name, so the message gives its folder's.
                raise OSError(error.errno, error.strerror, tempfile.gettempdir()) from None
            self._count += 1

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[T]:
        place = 0
        for _ in range(self._count):
            self._file.seek(place)
            item = pickle.load(self._file)
            place = self._file.tell()
            yield item
