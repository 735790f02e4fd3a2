"""Reads the lines of a user's UTF-8 file, which may be gzipped. Line length is limited."""

import contextlib
import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple, cast

from amrjax.formats.limits import MAX_RECORD_BYTES, MAX_ROW_BYTES, MAX_WHOLE_FILE_BYTES
from amrjax.runtime.errors import InputError

STDIN = "<stdin>"
_NOT_UTF8 = (
    "the file is not UTF-8 ({}); convert it from its encoding, "
    "for example with: iconv -f {} -t UTF-8"
)
_HAS_NUL_BYTES = (
    _NOT_UTF8.format("it has NUL bytes", "UTF-16")
    + "; or, if it is compressed, unpack it: only a name that ends in .gz is unpacked here"
)


class Line(NamedTuple):
    """A line of a file, without its line ending.

    Attributes:
        number: The line number, from 1.
        text: The text. If the line has a fault, this is only good for showing what the line was.
        fault: Why the line cannot be read, if it is too long, is not UTF-8 or has a NUL.
    """

    number: int
    text: str
    fault: str | None = None


def read_lines(path: str, *, are_rows: bool = False) -> Iterator[Line]:
    """Yields the lines of a file, or of standard input if `path` is `STDIN`.

    Only LF ends a line, so that no other control character can put parallel files out of step.
    With `are_rows`, a line is never cut short, since its cells could then not be told apart.
    """
    with _open(path) as file:
        yield from _lines(file, path, are_rows=are_rows)


def read_text(path: str) -> str:
    """Returns the whole text of a file, for a format whose lines may be of any length."""
    with _open(path) as file:
        raw = file.read(MAX_WHOLE_FILE_BYTES + 1)
    if len(raw) > MAX_WHOLE_FILE_BYTES:
        limit = f"the limit of {MAX_WHOLE_FILE_BYTES:,} bytes for a file that is read whole"
        raise InputError(path, None, f"it is over {limit}; save it as JSON lines")
    if b"\0" in raw:
        raise InputError(path, raw.count(b"\n", 0, raw.index(b"\0")) + 1, _HAS_NUL_BYTES)
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(path, line, _bad_byte(error)) from None


def string_lines(text: str, name: str) -> Iterator[Line]:
    """Yields the lines that a file holding `text` would give."""
    return _lines(io.BytesIO(text.encode(errors="surrogatepass")), name, is_file=False)


@contextlib.contextmanager
def _open(path: str) -> Iterator[IO[bytes]]:
    """Opens a file, and turns a failure to open or to read it into an `InputError`."""
    try:
        if path != STDIN:
            is_gzipped = path.lower().endswith(".gz")
            with gzip.open(path) if is_gzipped else Path(path).open("rb") as file:
                yield cast(IO[bytes], file)
        elif sys.stdin is None:
            raise InputError(path, None, "standard input is closed; name a file instead")
        else:
            yield sys.stdin.buffer
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(path, None, getattr(error, "strerror", None) or str(error)) from None


def _lines(
    file: IO[bytes], path: str, is_file: bool = True, are_rows: bool = False
) -> Iterator[Line]:
    """Yields decoded lines, and raises `InputError` for a problem that affects the whole file."""
    limit = MAX_ROW_BYTES if are_rows else MAX_RECORD_BYTES
    for number, raw in enumerate(iter(lambda: file.readline(limit + 1), b""), 1):
        if number == 1 and is_file and raw.count(b"\0") > 1:  # UTF-16, or not text at all.
            raise InputError(path, number, _HAS_NUL_BYTES)
        if number == 1 and not raw.endswith(b"\n") and b"\r" in raw.rstrip(b"\r"):
            raise InputError(
                path, 1, "its lines end in CR alone; convert them with: tr '\\r' '\\n'"
            )
        if len(raw) > limit:
            cause = f"the line is over the limit of {limit:,} bytes"
            if are_rows:
                raise InputError(path, number, f"{cause}, so reading stops here")
            yield Line(number, raw[:80].decode("utf-8-sig", "replace"), cause)
            while raw and not raw.endswith(b"\n"):
                raw = file.readline(MAX_RECORD_BYTES)
            continue
        raw = raw.rstrip(b"\r\n")
        try:
            fault = "the line has a NUL character, so it is not text" if b"\0" in raw else None
            yield Line(number, raw.decode("utf-8-sig"), fault)
        except UnicodeDecodeError as error:
            yield Line(number, raw.decode("utf-8-sig", "replace"), _bad_byte(error))


def _bad_byte(error: UnicodeDecodeError) -> str:
    return _NOT_UTF8.format(f"byte 0x{error.object[error.start]:02x}", "WINDOWS-1252")
