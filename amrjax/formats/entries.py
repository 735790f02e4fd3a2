"""The one way from PENMAN text to examples, for training, the commands and the Python API."""

import functools
import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

from amrjax.formats.amr import Amr
from amrjax.formats.records import Record
from amrjax.graphs.example import Example
from amrjax.runtime.cores import parallel_map
from amrjax.runtime.errors import InputError, RecordError

log = logging.getLogger(__name__)
T = TypeVar("T")
_PARSED_SERIALLY = 5_000  # Fewer records take less time than starting other processes.


@dataclass(frozen=True)
class Entry:
    """An example with its place in a file, and the rest of what the file said of it."""

    path: str
    line: int
    example: Example
    placeholder: bool = False
    role_links: tuple[tuple[int, str], ...] = ()
    record: Record | None = None
    amr: Amr | None = None


def parse_each(
    parse: Callable[[T, int], Entry], records: Iterable[tuple[int, T]], path: str, bulk: bool
) -> Iterator[Entry | InputError]:
    """`records` come with their lines, and `parse` also gets their positions.

    In `bulk`, a long file is parsed on all cores, and entries lack their `record` and `amr`.
    """
    attempt, numbered = functools.partial(_attempt, parse, path, bulk), enumerate(records, 1)
    return (
        parallel_map(attempt, numbered, chunk=500, serial=_PARSED_SERIALLY)
        if bulk
        else map(attempt, numbered)
    )


def _attempt(
    parse: Callable[[T, int], Entry], path: str, bulk: bool, item: tuple[int, tuple[int, T]]
) -> Entry | InputError:
    position, (line, record) = item
    try:
        entry = parse(record, position)
    except RecordError as fault:
        return InputError(path, fault.line or line, fault.cause)
    return replace(entry, record=None, amr=None) if bulk else entry


def raise_first_error(items: Iterable[T | InputError]) -> Iterator[T]:
    """Raises the first error."""
    for item in items:
        if isinstance(item, InputError):
            raise item
        yield item


def require_sentence(item: Entry | InputError) -> Entry | InputError:
    """An error for an entry that lacks the sentence which training and aligning need."""
    if isinstance(item, Entry) and item.example.target is None:
        return InputError(item.path, item.line, "the graph has no sentence: add a '# ::snt' line")
    return item


def log_warnings(entry: Entry) -> None:
    for warning in entry.example.warnings:
        log.warning("%s:%d: warning: %s", entry.path, entry.line, warning)
