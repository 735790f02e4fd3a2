"""Where a job's records go: to standard output, or to a file that a later run can continue.

Records arrive a piece at a time, and not always in order. Those that are early wait their turn.
"""

import contextlib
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


class Progress(pydantic.BaseModel):
    """How far a job has come.

    Attributes:
        options: A hash of its options and its models.
        inputs: A hash of its inputs.
        total: Their number.
        piece_size: The number of inputs that are answered together.
        pieces: The number of pieces that are done.
        written: The number of records in the output.
        failures: The number of inputs so far that have no answer.
        waiting: The records that are done, but that follow one that is not, by position from 0.
        size: The number of bytes in the output.
        checksum: Their CRC-32.
    """

    options: str
    inputs: str
    total: int
    piece_size: int
    pieces: int = 0
    written: int = 0
    failures: int = 0
    waiting: dict[int, str] = {}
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
    """Appends records to a file, and only then notes them in the file of its progress."""

    def __init__(self, progress: Progress, header: str, file: IO[bytes], notes: Path) -> None:
        super().__init__(progress, header * (not progress.pieces))
        self._file, self._notes = file, notes

    def _write(self, text: str) -> None:
        content, now = text.encode(), self.progress
        self._file.write(content)
        self._file.flush()
        os.fsync(self._file.fileno())
        now.size, now.checksum = now.size + len(content), zlib.crc32(content, now.checksum)
        write_atomically(self._notes, now.model_dump_json().encode())


@contextlib.contextmanager
def open_output(path: str, new: Progress, header: str) -> Iterator[Output]:
    """Opens a job's file, and goes on from where an earlier run of the same job ended."""
    output = Path(path).expanduser()
    notes = output.with_name(f"{output.name}.progress")
    if not output.parent.is_dir() or (output.exists() and not output.is_file()):
        raise InputError(path, None, "the output must be a file in a folder that exists")
    try:
        lock = filelock.FileLock(output.with_name(f".{output.name}.lock")).acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(path, None, "another job is writing to it") from None
    with lock:
        progress = (
            _resumed(output, notes, new) if output.exists() and output.stat().st_size else new
        )
        write_atomically(notes, progress.model_dump_json().encode())
        with output.open("ab") as file:
            file.truncate(progress.size)  # What follows was written after the last note.
            yield _FileOutput(progress, header, file, notes)


def _resumed(output: Path, notes: Path, new: Progress) -> Progress:
    def refusal(cause: str) -> InputError:
        return InputError(str(output), None, f"{cause}; delete it, or give another --output")

    try:
        old = Progress.model_validate_json(notes.read_bytes())
    except (FileNotFoundError, pydantic.ValidationError):
        raise refusal(f"it exists, and no {notes.name} shows it to be this job's") from None
    if old.inputs != new.inputs:
        raise refusal("it was begun from another input")
    if old.options != new.options:
        raise refusal("it was begun with another model, other options or another amrjax")
    checksum, left = 0, old.size
    with output.open("rb") as file:
        while left and (block := file.read(min(left, _BLOCK))):
            checksum, left = zlib.crc32(block, checksum), left - len(block)
        has_grown = old.written == old.total and file.read(1)
    if left or checksum != old.checksum or has_grown:
        raise refusal("it has been changed since this job wrote it")
    return old
