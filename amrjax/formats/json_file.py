"""Reads rows of graphs or sentences from JSON, and from JSON lines."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from amrjax.formats.columns import Columns, cells_of
from amrjax.formats.lines import read_lines, read_text
from amrjax.formats.other_formats import MRP
from amrjax.formats.rows import Row
from amrjax.runtime.errors import InputError, RecordError

_SPACE = re.compile(r"[ \t\r\n]*")
_LIST_AS_ROW = "a row should be an object or a string, but this is a list"
_ONE_ARRAY = "if it is the whole file, name the file .json, or give --kind json"


class _Value(NamedTuple):
    """A value with its line, whether it is all that its file holds, and any fault as in `Row`."""

    line: int
    value: Any
    is_whole_file: bool = False
    unreadable: str | None = None
    malformed: str | None = None


def json_rows(path: str, columns: Columns) -> Iterator[Row]:
    """Yields each row of a file.

    If the first row lacks the key that `columns` looks for, that is an error about the whole file.
    """
    is_first, is_lines = True, columns.layout.kind == "jsonl"
    values = _line_by_line(path) if is_lines else _whole(path)
    for line, value, is_whole_file, unreadable, malformed in values:
        may_be_table = is_whole_file or columns.may_be_nested
        if isinstance(value, list) and not may_be_table:
            malformed = f"{_LIST_AS_ROW}; {_ONE_ARRAY}" if is_lines else _LIST_AS_ROW
        if unreadable or malformed:
            yield Row(line, value if isinstance(value, dict) else {}, unreadable, malformed)
            continue
        try:
            for cells in _rows(value, columns) if may_be_table else [_row(value, columns)]:
                is_mrp = "nodes" in cells and ("tops" in cells or "framework" in cells)
                if is_mrp and not columns.find(cells):
                    raise InputError(path, line, MRP)
                if is_first:
                    columns.choose(cells)
                is_first = False
                yield Row(line, cells)
        except RecordError as error:
            raise InputError(path, line, f"in this JSON, {error.cause}") from None


def _row(value: Any, columns: Columns) -> dict[str, Any]:
    """Returns an object as it is, and makes a row of a graph or a sentence that stands alone."""
    name = columns.given_name or columns.usual_names[0]
    return value if isinstance(value, dict) else {name: value}


def _rows(value: Any, columns: Columns) -> list[dict[str, Any]]:
    """Returns the rows in a JSON value.

    A value is usually one row. It may also be a list of rows, or an object that holds a table: by
    column as pandas writes it, by id, or as a list under one key.
    """
    if not isinstance(value, dict):
        return [_row(item, columns) for item in (value if isinstance(value, list) else [value])]
    if names := columns.find(value):
        return _by_column(value, names[0], columns) or [value]

    def is_table(rows: Any) -> bool:
        first = rows[0] if isinstance(rows, list) and rows else None
        return isinstance(first, dict) and bool(columns.find(first))

    if is_table(list(value.values())) and all(isinstance(x, dict) for x in value.values()):
        return [{"id": name} | row for name, row in value.items()]
    tables = [name for name, rows in value.items() if is_table(rows)]
    if len(tables) > 1:
        both = f"{tables[0]!r} and {tables[1]!r} both hold {columns.content}"
        raise RecordError(f"{both}; save each as a file")
    if tables:
        return _rows(value[tables[0]], columns)
    if len(value) != 1:
        return [value]
    ((name, only),) = value.items()
    if isinstance(only, list) and only and isinstance(only[0], dict):
        return _rows(only, columns)
    return _by_column(value, name, columns) or [value]


def _by_column(table: dict[str, Any], name: str, columns: Columns) -> list[dict[str, Any]]:
    """Returns the rows of a table that is stored column by column, or none if it is not one."""
    if not columns.is_by_column(table, name):
        return []
    filled = {key: cells for key, column in table.items() if (cells := cells_of(column))}
    return [{key: x.get(row) for key, x in filled.items()} for row in cells_of(table[name])]


def _line_by_line(path: str) -> Iterator[_Value]:
    """Yields the value on each line that is not blank, or else its fault."""
    is_first = True
    for number, text, fault in read_lines(path, are_rows=True):
        if not text.strip():
            continue
        if is_first and text.strip() in ("[", "{"):
            cause = "this is JSON, not JSON lines; name the file .json, or give --kind json"
            raise InputError(path, number, cause)
        is_first = False
        try:
            # A line that is not text may still show its id.
            yield _Value(number, json.loads(text, strict=not fault), unreadable=fault)
        except (ValueError, RecursionError) as error:
            yield _Value(number, None, unreadable=fault, malformed=_not_json(error))


def _whole(path: str) -> Iterator[_Value]:
    """Yields each value of a file with its line. An array yields its items, each with its own."""
    text, decoder = read_text(path), json.JSONDecoder()
    line, counted = 1, 0

    def skip_space(position: int) -> int:
        space = _SPACE.match(text, position)
        return space.end() if space else position

    position = start = skip_space(0)
    in_array = False
    while position < len(text) or in_array:
        line, counted = line + text.count("\n", counted, position), position
        if text.startswith("]" if in_array else "[", position):
            position, in_array = skip_space(position + 1), not in_array
            continue
        try:
            value, end = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise InputError(path, getattr(error, "lineno", line), _not_json(error)) from None
        yield _Value(line, value, position == start and skip_space(end) == len(text))
        position = skip_space(end)
        if in_array and text.startswith(",", position):
            position = skip_space(position + 1)


def _not_json(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        is_cut = error.pos >= len(error.doc.rstrip())
        return f"this is not valid JSON: {'it ends too soon' if is_cut else error.msg}"
    return "this JSON is nested too deeply, or has too long a number"
