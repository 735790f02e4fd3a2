"""Defines `Entry`, an example with its file and line, which every file reader yields.

The helpers here parse records into entries or errors. A record is the text of one example in a
file.
"""

import functools
import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

from amrjax.formats.amr import Amr
from amrjax.formats.records import Record
from amrjax.graphs.example import Example
from amrjax.runtime.cores import parallel_map
from amrjax.runtime.errors import InputError, OverLimit, RecordError, UnusableInput

log = logging.getLogger(__name__)
T = TypeVar("T")
_PARSED_SERIALLY = 5_000  # Fewer records take less time than starting other processes.


@dataclass(frozen=True)
class Entry:
    """An example that was read from a file, with its path, its line and details of its source.

    Attributes:
        placeholder: Whether the graph is a parser's stand-in for a failed parse.
        role_links: The (token, role) alignments, which only some alignment dialects have.
        record: The PENMAN record that it was read from.
        amr: The parsed AMR, which knows how the graph was written.
        has_own_id: Whether the example's id is from a sentence's row, and is no mere position.
    """

    path: str
    line: int
    example: Example
    placeholder: bool = False
    role_links: tuple[tuple[int, str], ...] = ()
    record: Record | None = None
    amr: Amr | None = None
    has_own_id: bool = False


def parse_each(
    parse: Callable[[T, int], Entry], records: Iterable[tuple[int, T]], path: str, bulk: bool
) -> Iterator[Entry | InputError]:
    """Parses the text of each example in a file, and yields an `Entry` or an error for each.

    `records` are (line number, record) pairs. `parse` is called with a record and its position in
    the file, from 1. With `bulk`, a long file is parsed on all cores, and the entries have no
    `record` or `amr`.
    """
    try_parse, numbered = functools.partial(_try_parse, parse, path, bulk), enumerate(records, 1)
    return (
        parallel_map(try_parse, numbered, chunk=500, serial=_PARSED_SERIALLY)
        if bulk
        else map(try_parse, numbered)
    )


def _try_parse(
    parse: Callable[[T, int], Entry], path: str, bulk: bool, item: tuple[int, tuple[int, T]]
) -> Entry | InputError:
    """Parses one example's text. An error is returned with its file and line, and not raised."""
    position, (line, record) = item
    try:
        entry = parse(record, position)
    except RecordError as fault:
        kind = UnusableInput if isinstance(fault, OverLimit) else InputError
        return kind(path, fault.line or line, fault.cause)
    return replace(entry, record=None, amr=None) if bulk else entry


def raise_first_error(items: Iterable[T | InputError]) -> Iterator[T]:
    """Passes a stream of results through, but raises the first `InputError` in it."""
    for item in items:
        if isinstance(item, InputError):
            raise item
        yield item


def require_sentence(item: Entry | InputError) -> Entry | InputError:
    """Turns a graph that has no sentence into an error, and returns anything else unchanged.

    Training and aligning both need the sentence.
    """
    if isinstance(item, Entry) and item.example.target is None:
        remedy = "add a '# ::snt' line or, for a table, set data.sentence_column or its flag"
        hints = "".join(f"; {x}" for x in item.example.warnings if "sentence" in x)
        return InputError(item.path, item.line, f"the graph has no sentence: {remedy}{hints}")
    return item


def log_warnings(entry: Entry) -> None:
    """Logs each warning from reading an example, with the example's file and line."""
    for warning in entry.example.warnings:
        log.warning("%s:%d: warning: %s", entry.path, entry.line, warning)
