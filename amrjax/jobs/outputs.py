"""Where a job's records go: to standard output, or to a file that a later run can continue.

Records arrive a piece at a time, and not always in order. Those that are early wait their turn.
"""

import contextlib
import gzip
import os
import sys
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO

import filelock
import pydantic

from amrjax.runtime.errors import InputError
from amrjax.runtime.files import write_atomically

_BLOCK = 1 << 20
_STANDARD_OUTPUT = ("-", "/dev/stdout", "/dev/fd/1")


class Progress(pydantic.BaseModel):
    """How far a job has come.

    Attributes:
        options: A hash of its options and its models.
        inputs: A hash of its inputs.
        piece_size: The number of inputs that are answered together.
        pieces: The number of pieces that are done.
        written: The number of records in the output.
        failures: The number of inputs so far that have no answer.
        waiting: The records that are done, but that follow one that is not, by position from 0.
        latest: The text that was last appended to the output, or was about to be, if any.
        size: The number of bytes in the output before that text.
        checksum: Their CRC-32.
    """

    options: str
    inputs: str
    piece_size: int
    pieces: int = 0
    written: int = 0
    failures: int = 0
    waiting: dict[int, str] = {}
    latest: str | None = None
    size: int = 0
    checksum: int = 0


class Output:
    """Writes records to standard output, in order."""

    def __init__(self, progress: Progress, header: str) -> None:
        self.progress, self._header = progress, header

    def add(self, records: Mapping[int, str], failures: int) -> None:
        """Takes the records of one piece, and writes all those whose turn has come."""
        now, text = self.progress, ""
        now.waiting |= {n: x.encode(errors="backslashreplace").decode() for n, x in records.items()}
        while now.written in now.waiting:
            text, now.written = f"{text}{now.waiting.pop(now.written)}\n", now.written + 1
        now.pieces, now.failures = now.pieces + 1, now.failures + failures
        self._write(self._header + text)
        self._header = ""

    def _write(self, text: str) -> None:
        sys.stdout.write(text)
        sys.stdout.flush()


class _FileOutput(Output):
    """Notes each text in the file of its progress, and only then appends it to the output.

    So whatever a stopped job has left at the end of the output can be told from a user's change.
    """

    def __init__(self, progress: Progress, header: str, path: Path, file: IO[bytes]) -> None:
        super().__init__(progress, header * (not progress.pieces))
        self._path, self._file = path, file
        file.truncate(progress.size)
        self._append()

    def _write(self, text: str) -> None:
        now, before = self.progress, _encoded(self.progress.latest, self._path)
        now.size, now.checksum = now.size + len(before), zlib.crc32(before, now.checksum)
        now.latest = text
        self._append()

    def _append(self) -> None:
        write_atomically(_notes_of(self._path), self.progress.model_dump_json().encode())
        self._file.write(_encoded(self.progress.latest, self._path))
        self._file.flush()
        os.fsync(self._file.fileno())
        own = os.fstat(self._file.fileno())
        if not (self._path.exists() and os.path.samestat(own, self._path.stat())):
            raise InputError(
                str(self._path), None, "it was deleted or replaced while this job wrote it"
            )


def output_file(given: str | None) -> Path | None:
    """Returns the file that a job may write, or None for standard output."""
    if given is None or given in _STANDARD_OUTPUT:
        return None
    path = Path(given).expanduser().resolve()
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise InputError(given, None, "the output must be a file in a folder that exists")
    return path


@contextlib.contextmanager
def open_output(path: Path | None, new: Progress, header: str) -> Iterator[Output]:
    """Opens a job's output, and goes on from where an earlier run of the same job ended."""
    if path is None:
        yield Output(new, header)
        return
    try:
        lock = filelock.FileLock(path.with_name(f".{path.name}.lock")).acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(str(path), None, "another job is writing to it") from None
    with lock:
        progress = _resumed(path, new)
        with path.open("ab") as file:
            yield _FileOutput(progress, header, path, file)


def _resumed(output: Path, new: Progress) -> Progress:
    notes, is_empty = _notes_of(output), not (output.exists() and output.stat().st_size)
    try:
        old = Progress.model_validate_json(notes.read_bytes())
    except FileNotFoundError:
        if is_empty:
            return new
        raise _refusal(
            output, f"it exists, and no {notes.name} shows it to be this job's"
        ) from None
    except pydantic.ValidationError:
        raise _refusal(notes, "it exists, and holds no job's progress") from None
    if is_empty:  # Records may be waiting for the first one, or else the user has deleted them.
        is_waiting = (old.inputs, old.options, old.written) == (new.inputs, new.options, 0)
        return old if is_waiting else new
    if old.inputs != new.inputs:
        raise _refusal(output, "it was begun from another input")
    if old.options != new.options:
        raise _refusal(output, "it was begun with another model, other options or another amrjax")
    if not _is_as_noted(output, old):
        raise _refusal(output, "it has been changed since this job wrote it")
    return old


def _is_as_noted(output: Path, progress: Progress) -> bool:
    checksum, left, latest = 0, progress.size, _encoded(progress.latest, output)
    with output.open("rb") as file:
        while left and (block := file.read(min(left, _BLOCK))):
            checksum, left = zlib.crc32(block, checksum), left - len(block)
        end = file.read(len(latest) + 1).rstrip(b"\0")  # A power cut can leave zeros.
    return not left and checksum == progress.checksum and latest.startswith(end)


def _encoded(text: str | None, output: Path) -> bytes:
    """Returns the bytes to append. Compressed parts that follow one another make one gzip file."""
    if text is None:
        return b""
    is_compressed = output.suffix.lower() == ".gz"
    return gzip.compress(text.encode(), mtime=0) if is_compressed else text.encode()


def _notes_of(output: Path) -> Path:
    return output.with_name(f"{output.name}.progress")


def _refusal(path: Path, cause: str) -> InputError:
    return InputError(str(path), None, f"{cause}; delete it, or give another --output")
