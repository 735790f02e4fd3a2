"""Reads PENMAN files, for training, the commands and the Python API alike."""

import functools
import json
import re
from collections.abc import Callable, Iterable, Iterator

from amrjax.formats.amr import parse_amr
from amrjax.formats.entries import Entry, parse_each
from amrjax.formats.limits import check_length
from amrjax.formats.lines import Line, read_lines
from amrjax.formats.records import Record, split_records
from amrjax.graphs.example import Example
from amrjax.runtime.errors import InputError, RecordError

Annotate = Callable[[Entry], Entry]
"""A function that adds information, such as word alignments, to a parsed PENMAN example."""


def read_penman(
    path: str, *, annotate: Annotate | None = None, bulk: bool = False
) -> Iterator[Entry | InputError]:
    """Reads a PENMAN file, and yields an example or an error for each graph."""
    return parse_penman(read_lines(path), path, annotate=annotate, bulk=bulk)


def parse_penman(
    lines: Iterable[Line], path: str, *, annotate: Annotate | None = None, bulk: bool = False
) -> Iterator[Entry | InputError]:
    """Parses lines of PENMAN, and yields an example or an error for each graph.

    With `bulk`, a long file is parsed on all cores; see `parse_each`.
    """
    parse = functools.partial(_parse_record, path, annotate)
    records = ((record.line, record) for record in split_records(lines, path))
    return parse_each(parse, records, path, bulk)


def read_tokens(record: Record) -> list[str] | None:
    """Returns the sentence's tokens from a graph's `::tok` or `::tokens` metadata.

    `::tokens` holds a JSON list. The result is None if the graph has neither field.
    """
    if tok := record.get("tok"):
        return re.findall(r"[^ \t]+", tok.value)
    if not (listed := record.get("tokens")):
        return None
    try:
        tokens = json.loads(listed.value)
    except (ValueError, RecursionError):
        tokens = None
    if not isinstance(tokens, list) or not all(isinstance(token, str) for token in tokens):
        raise RecordError("::tokens must be a JSON list of strings", listed.line)
    return tokens


def _parse_record(path: str, annotate: Annotate | None, record: Record, position: int) -> Entry:
    """Parses one graph and its metadata into an example.

    If the metadata has no `::id`, the example's id is `position`, the graph's number in the file.
    """
    if record.fault:
        raise RecordError(record.fault[1], record.fault[0])
    amr = parse_amr(record.body)
    snt, words = record.get("snt"), read_tokens(record)
    joined = None if words is None else check_length(" ".join(words))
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
        target=check_length(snt.value, snt.line) if snt else joined,
        warnings=tuple(warnings),
    )
    entry = Entry(path, record.line, example, placeholder, record=record, amr=amr)
    return annotate(entry) if annotate else entry
