"""Reads files of AMR graphs, for training, the commands and the Python API alike."""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import get_args

from amrjax.config.data import BY_SUFFIX, Container, FileLayout
from amrjax.formats.amr import parse_amr
from amrjax.formats.columns import GraphColumns
from amrjax.formats.entries import Entry, parse_each
from amrjax.formats.grammar_line import read_grammar
from amrjax.formats.json_file import json_rows
from amrjax.formats.lines import Line, read_lines
from amrjax.formats.other_formats import refusing_other_formats
from amrjax.formats.records import Record, split_records
from amrjax.formats.rows import to_records
from amrjax.formats.sentences import adopt_sentence, read_sentence, read_tokens
from amrjax.formats.table_file import table_rows
from amrjax.formats.umr_file import umr_records
from amrjax.graphs.example import Example
from amrjax.graphs.graph import PLACEHOLDERS
from amrjax.runtime.errors import InputError, OverLimit, RecordError

Annotate = Callable[[Entry], Entry]
"""A function that adds information, such as word alignments, to a parsed PENMAN example."""
_BY_SUFFIX: dict[str, Container] = {kind: kind for kind in get_args(Container)}
_BY_SUFFIX |= {"ndjson": "jsonl", "tab": "tsv"}


def layout_of(path: str, layout: FileLayout = BY_SUFFIX) -> FileLayout:
    """Returns the layout with its kind filled in from the file's suffix, if the user gave none."""
    return layout._replace(kind=layout.kind or kind_by_suffix(path) or "amr")


def kind_by_suffix(path: str) -> Container | None:
    """Returns the kind of file that a path's suffix names, if it names one."""
    _, dot, suffix = path.lower().removesuffix(".gz").rpartition(".")
    return _BY_SUFFIX.get(suffix) if dot else None


def read_penman(
    path: str,
    layout: FileLayout = BY_SUFFIX,
    *,
    annotate: Annotate | None = None,
    bulk: bool = False,
) -> Iterator[Entry | InputError]:
    """Reads PENMAN graphs from any kind of file, and yields an example or an error for each."""
    columns = GraphColumns(layout_of(path, layout))
    match columns.layout.kind:
        case "json" | "jsonl":
            records = to_records(json_rows(path, columns), columns)
        case "csv" | "tsv":
            records = to_records(table_rows(path, columns), columns)
        case "umr":
            records = umr_records(path)
        case _:
            return parse_penman(read_lines(path), path, annotate=annotate, bulk=bulk)
    return _parse_records(records, path, annotate, bulk)


def parse_penman(
    lines: Iterable[Line], path: str, *, annotate: Annotate | None = None, bulk: bool = False
) -> Iterator[Entry | InputError]:
    """Parses lines of PENMAN, and yields an example or an error for each graph.

    With `bulk`, a long file is parsed on all cores; see `parse_each`.
    """
    records = split_records(refusing_other_formats(lines, path), path)
    return _parse_records(records, path, annotate, bulk)


def _parse_records(
    records: Iterable[Record], path: str, annotate: Annotate | None, bulk: bool
) -> Iterator[Entry | InputError]:
    parse = functools.partial(_parse_record, path, annotate)
    return parse_each(parse, ((record.line, record) for record in records), path, bulk)


def _parse_record(path: str, annotate: Annotate | None, record: Record, position: int) -> Entry:
    """Parses one graph and its metadata into an example.

    If the metadata has no `::id`, the example's id is `position`, the graph's number in the file.
    """
    if record.fault:
        raise (OverLimit if record.is_over_limit else RecordError)(record.fault[1], record.fault[0])
    amr = parse_amr(record.body)
    graph = read_grammar(record, amr)
    adopt_sentence(record)
    read_tokens(record)  # A malformed list is an error even where it is not needed.
    status, name = record.get("status"), record.get("id")
    placeholder = amr.graph.nodes[0] in PLACEHOLDERS or bool(status and "BACKOFF" in status.value)
    warnings = [
        *amr.warnings,
        *record.warnings,
        *["the graph is a parser's stand-in for a failed parse"] * placeholder,
    ]
    example = Example(
        id=name.value if name and name.value else str(position),
        graph=graph,
        target=read_sentence(record),
        warnings=tuple(warnings),
    )
    entry = Entry(path, record.line, example, placeholder, record=record, amr=amr)
    return annotate(entry) if annotate else entry
