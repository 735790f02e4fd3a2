"""The one way from PENMAN text to examples, for training, the commands and the Python API."""

import glob
import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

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


def read_penman(path: str, *, aligned: bool = True) -> Iterator[Entry | InputError]:
    """An entry or an error for each record. Without `aligned`, alignments are not read."""
    return parse_penman(read_lines(path), path, aligned=aligned)


def parse_penman(
    lines: Iterable[Line], path: str, *, aligned: bool = True
) -> Iterator[Entry | InputError]:
    for position, record in enumerate(cut_records(lines, path), 1):
        try:
            yield _entry(record, path, position, aligned)
        except Fault as fault:
            yield InputError(path, fault.line or record.line, fault.cause)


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


def _entry(record: Record, path: str, position: int, aligned: bool) -> Entry:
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
