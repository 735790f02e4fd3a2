"""Reads the lines of a user's UTF-8 file, which may be gzipped. Line length is limited."""

import contextlib
import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple, cast

from amrjax.formats.limits import MAX_RECORD_BYTES
from amrjax.runtime.errors import InputError

STDIN = "<stdin>"
_COMPRESSED_HINT = (
    "; or, if it is compressed, unpack it: only a name that ends in .gz is unpacked here"
)


class Line(NamedTuple):
    """A line of a file, without its line ending.

    Attributes:
        number: The line number, from 1.
        text: The text. If the line has a fault, this is only good for showing what the line was.
        fault: Why the line cannot be read, if it is too long or is not UTF-8.
    """

    number: int
    text: str
    fault: str | None = None


def read_lines(path: str) -> Iterator[Line]:
    """Yields the lines of a file, or of standard input if `path` is `STDIN`.

    Only LF ends a line, so that no other control character can put parallel files out of step.
    """
    try:
        with _open(path) as file:
            yield from _lines(file, path)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(path, None, getattr(error, "strerror", None) or str(error)) from None


def string_lines(text: str, name: str) -> Iterator[Line]:
    """Yields the lines that a file holding `text` would give."""
    return _lines(io.BytesIO(text.encode(errors="surrogatepass")), name)


def _open(path: str) -> contextlib.AbstractContextManager[IO[bytes]]:
    if path == STDIN:
        return contextlib.nullcontext(sys.stdin.buffer)
    return cast(IO[bytes], gzip.open(path)) if path.endswith(".gz") else Path(path).open("rb")


def _lines(file: IO[bytes], path: str) -> Iterator[Line]:
    """Yields decoded lines, and raises `InputError` for a problem that affects the whole file."""
    for number, raw in enumerate(iter(lambda: file.readline(MAX_RECORD_BYTES + 1), b""), 1):
        if b"\0" in raw:  # No line or record of such a file can be trusted.
            raise InputError(
                path, number, _not_utf8("it has NUL bytes", "UTF-16") + _COMPRESSED_HINT
            )
        if number == 1 and not raw.endswith(b"\n") and b"\r" in raw.rstrip(b"\r"):
            raise InputError(
                path, 1, "its lines end in CR alone; convert them with: tr '\\r' '\\n'"
            )
        if len(raw) > MAX_RECORD_BYTES:
            start = raw[:80].decode("utf-8-sig", "replace")
            yield Line(number, start, f"the line is over the limit of {MAX_RECORD_BYTES:,} bytes")
            while raw and not raw.endswith(b"\n"):
                raw = file.readline(MAX_RECORD_BYTES)
            continue
        raw = raw.rstrip(b"\r\n")
        try:
            yield Line(number, raw.decode("utf-8-sig"))
        except UnicodeDecodeError as error:
            fault = _not_utf8(f"byte 0x{error.object[error.start]:02x}", "WINDOWS-1252")
            yield Line(number, raw.decode("utf-8-sig", "replace"), fault)


def _not_utf8(evidence: str, example: str) -> str:
    return (
        f"the file is not UTF-8 ({evidence}); convert it from its encoding, "
        f"for example with: iconv -f {example} -t UTF-8"
    )
