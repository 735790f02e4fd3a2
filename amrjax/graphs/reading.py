"""The one way from PENMAN text to examples, for training, the commands and the Python API."""

import functools
import glob
import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from amrjax.cores import on_all_cores
from amrjax.errors import InputError
from amrjax.graphs import tokens
from amrjax.graphs.alignments import read_alignments, read_tokens
from amrjax.graphs.amr import Amr, Fault, parse_amr
from amrjax.graphs.example import Example
from amrjax.graphs.limits import MAX_SENTENCE_CHARACTERS
from amrjax.graphs.lines import Line, read_lines
from amrjax.graphs.records import Record, cut_records

log = logging.getLogger(__name__)
T = TypeVar("T")
_PARSED_HERE = 5_000  # Fewer records take less time than starting other processes.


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


def read_penman(
    path: str, *, aligned: bool = True, bulk: bool = False
) -> Iterator[Entry | InputError]:
    """An entry or an error for each record. Without `aligned`, alignments are not read."""
    return parse_penman(read_lines(path), path, aligned=aligned, bulk=bulk)


def parse_penman(
    lines: Iterable[Line], path: str, *, aligned: bool = True, bulk: bool = False
) -> Iterator[Entry | InputError]:
    parse = functools.partial(_entry, path, aligned)
    records = ((record.line, record) for record in cut_records(lines, path))
    return parse_each(parse, records, path, bulk)


def parse_each(
    parse: Callable[[T, int], Entry], records: Iterable[tuple[int, T]], path: str, bulk: bool
) -> Iterator[Entry | InputError]:
    """`records` come with their lines, and `parse` also gets their positions.

    In `bulk`, a long file is parsed on all cores, and entries lack their `record` and `amr`.
    """
    attempt, numbered = functools.partial(_attempt, parse, path, bulk), enumerate(records, 1)
    return (
        on_all_cores(attempt, numbered, chunk=500, here=_PARSED_HERE)
        if bulk
        else map(attempt, numbered)
    )


def _attempt(
    parse: Callable[[T, int], Entry], path: str, bulk: bool, item: tuple[int, tuple[int, T]]
) -> Entry | InputError:
    position, (line, record) = item
    try:
        entry = parse(record, position)
    except Fault as fault:
        return InputError(path, fault.line or line, fault.cause)
    return replace(entry, record=None, amr=None) if bulk else entry


def strictly(items: Iterable[T | InputError]) -> Iterator[T]:
    """Raises the first error."""
    for item in items:
        if isinstance(item, InputError):
            raise item
        yield item


def with_sentence(item: Entry | InputError) -> Entry | InputError:
    """An error for an entry that lacks the sentence which training and aligning need."""
    if isinstance(item, Entry) and item.example.target is None:
        return InputError(item.path, item.line, "the graph has no sentence: add a '# ::snt' line")
    return item


def log_warnings(entry: Entry) -> None:
    for warning in entry.example.warnings:
        log.warning("%s:%d: warning: %s", entry.path, entry.line, warning)


def expand(pattern: str) -> list[str]:
    """A file, the visible files under a folder, or the matches of a glob, in sorted order."""
    path = Path(pattern)
    if path.is_dir():
        found = [
            file
            for file in path.rglob("*")
            if not any(part.startswith(".") for part in file.relative_to(path).parts)
        ]
    elif path.exists():
        found = [path]
    else:
        found = [Path(name) for name in glob.glob(pattern, recursive=True)]  # noqa: PTH207
    if not (files := sorted(str(file) for file in found if not file.is_dir())):
        raise InputError(pattern, None, "no such file, and no file in such a folder or glob")
    return files


def check_length(sentence: str, line: int | None = None) -> str:
    if len(sentence) > MAX_SENTENCE_CHARACTERS:
        limit = f"over the limit of {MAX_SENTENCE_CHARACTERS:,}"
        raise Fault(f"the sentence has {len(sentence):,} characters, {limit}", line)
    return sentence


def _entry(path: str, aligned: bool, record: Record, position: int) -> Entry:
    if record.fault:
        raise Fault(record.fault[1], record.fault[0])
    amr = parse_amr(record.body)
    snt, words = record.get("snt"), read_tokens(record)
    joined = None if words is None else check_length(" ".join(words))
    sentence = check_length(snt.value, snt.line) if snt else joined
    spans: tuple[tokens.Span, ...] = ()
    alignments = None
    if aligned and sentence is not None:
        spans = tokens.split(sentence) if words is None else tokens.locate(words, sentence)
        alignments = read_alignments(record, amr, len(spans))
        if alignments is None and words is None:
            spans = tokens.tokenise(sentence)
    status, name = record.get("status"), record.get("id")
    placeholder = amr.graph.nodes[0] == "amr-empty" or bool(status and "BACKOFF" in status.value)
    warnings = [
        *amr.warnings,
        *["a blank line follows the metadata, which may be of a lost graph"] * record.has_gap,
        *["the graph is a parser's stand-in for a failed parse"] * placeholder,
    ]
    example = Example(
        id=name.value if name and name.value else str(position),
        graph=amr.graph,
        target=sentence,
        tokens=spans,
        links=alignments.links if alignments else None,
        warnings=tuple(warnings),
    )
    roles = alignments.roles if alignments else ()
    return Entry(path, record.line, example, placeholder, roles, record, amr)
