"""Reads AMR graphs from JSON, and from JSON lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from amrjax.config.data import FileLayout
from amrjax.formats.lines import read_lines, read_text
from amrjax.formats.other_formats import MRP
from amrjax.formats.records import Record
from amrjax.formats.rows import (
    GRAPH_COLUMNS,
    check_columns,
    graph_columns,
    sentence_columns,
    to_record,
)
from amrjax.runtime.errors import InputError, RecordError

_SPACE = re.compile(r"[ \t\r\n]*")
_Values = Iterator[tuple[int, Any]]


def json_records(path: str, layout: FileLayout) -> Iterator[Record]:
    """Yields the record in each object of a file.

    If the first object has no key for a graph, that is an error about the whole file.
    """
    is_first = True
    for line, value in _whole(path) if layout.kind == "json" else _line_by_line(path):
        if isinstance(value, RecordError):
            yield Record(line, fault=(line, value.cause))
            continue
        try:
            for row in _rows(value, layout):
                if "nodes" in row and ("tops" in row or "framework" in row):
                    raise InputError(path, line, MRP)
                if is_first:
                    check_columns(row, layout)
                is_first = False
                yield to_record(row, line, layout)
        except RecordError as error:
            raise InputError(path, line, f"in this JSON, {error.cause}") from None


def _rows(value: Any, layout: FileLayout) -> list[dict[str, Any]]:
    """Returns the rows in a JSON value.

    A value is usually one row. It may also be a graph alone, a list of rows, or an object that
    holds a table: by column as pandas writes it, by id, or as a list under one key.
    """
    if not isinstance(value, dict):
        items = value if isinstance(value, list) else [value]
        graph = layout.graph_column or GRAPH_COLUMNS[0]
        return [item if isinstance(item, dict) else {graph: item} for item in items]
    if names := graph_columns(value, layout):
        return _by_column(value, value[names[0]], layout) or [value]

    def is_table(rows: Any) -> bool:
        first = rows[0] if isinstance(rows, list) and rows else None
        return isinstance(first, dict) and bool(graph_columns(first, layout))

    if is_table(list(value.values())) and all(isinstance(x, dict) for x in value.values()):
        return [{"id": name} | row for name, row in value.items()]
    tables = [name for name, rows in value.items() if is_table(rows)]
    if len(tables) > 1:
        raise RecordError(f"{tables[0]!r} and {tables[1]!r} both hold graphs; save each as a file")
    return _rows(value[tables[0]], layout) if tables else [value]


def _by_column(table: dict[str, Any], graphs: Any, layout: FileLayout) -> list[dict[str, Any]]:
    """Returns the rows of a table that is stored column by column, or none if it is not one."""

    def cells(column: Any) -> dict[Any, Any]:
        if isinstance(column, list):
            return dict(enumerate(column))
        return column if isinstance(column, dict) else {}

    if not any(isinstance(x, str) and len(x) > 1 and "(" in x for x in cells(graphs).values()):
        return []  # A list of single brackets and words is one graph's tokens.
    if any(cells(table[x]).keys() != cells(graphs).keys() for x in sentence_columns(table, layout)):
        return []  # It is one row, whose graph is in a list.
    columns = {name: cells(column) for name, column in table.items() if cells(column)}
    return [{name: x.get(key) for name, x in columns.items()} for key in cells(graphs)]


def _line_by_line(path: str) -> _Values:
    """Yields the value on each line, or the `RecordError` of a line that has none."""
    is_first = True
    for number, text, fault in read_lines(path):
        if fault:
            yield number, RecordError(fault)
        elif text.strip():
            if is_first and text.strip() in ("[", "{"):
                cause = "this is JSON, not JSON lines; name the file .json, or give --kind json"
                raise InputError(path, number, cause)
            is_first = False
            try:
                yield number, json.loads(text)
            except (ValueError, RecursionError) as error:
                yield number, RecordError(_not_json(error))


def _whole(path: str) -> _Values:
    """Yields each value of a file with its line. An array yields its items, each with its own."""
    text, decoder = read_text(path), json.JSONDecoder()
    line, counted = 1, 0

    def skip_space(position: int) -> int:
        space = _SPACE.match(text, position)
        return space.end() if space else position

    position, in_array = skip_space(0), False
    while position < len(text) or in_array:
        line, counted = line + text.count("\n", counted, position), position
        if text.startswith("]" if in_array else "[", position):
            position, in_array = skip_space(position + 1), not in_array
            continue
        try:
            value, end = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise InputError(path, getattr(error, "lineno", line), _not_json(error)) from None
        yield line, value
        position = skip_space(end)
        if in_array and text.startswith(",", position):
            position = skip_space(position + 1)


def _not_json(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        is_cut = error.pos >= len(error.doc.rstrip())
        return f"this is not valid JSON: {'it ends too soon' if is_cut else error.msg}"
    return "this JSON is nested too deeply, or has too long a number"
