"""Reads AMR graphs from a CSV or TSV file whose first row names its columns."""

import csv
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from amrjax.config.data import FileLayout
from amrjax.formats.lines import Line, read_lines
from amrjax.formats.records import CR_ALONE, Record
from amrjax.formats.rows import check_columns, graph_columns, to_record
from amrjax.runtime.errors import InputError, RecordError

_NAMED_SEPARATOR = re.compile(r"sep=([,;|\t]) *")  # Excel reads this line before a table.
_ENDS_IN_QUOTED_TAB = re.compile(r'(?:^|\t)"(?:[^"\t]|"")*+\t(?:[^"]|"")*+$')


class _Row(NamedTuple):
    """A row's first line number, its cells, and the fault in any of its lines."""

    line: int
    cells: list[str]
    fault: str | None


def table_records(path: str, layout: FileLayout) -> Iterator[Record]:
    """Yields the record in each row of a table. Empty rows are skipped."""
    lines = read_lines(path)
    if (first := next((line for line in lines if line.text.strip()), None)) is None:
        return
    if "\r" in first.text:
        raise InputError(path, first.number, CR_ALONE)
    separator = "\t" if layout.kind == "tsv" else _csv_separator(first, layout)
    if named := _NAMED_SEPARATOR.fullmatch(first.text):
        first, separator = next(lines, first), named[1]
    rows = _rows(itertools.chain([first], lines), path, separator)
    header = next(rows)
    try:
        if header.fault:
            raise RecordError(header.fault)
        _check_separator(header.cells, layout)
        check_columns(header.cells, layout)
    except RecordError as error:
        cause = f"the first row of a {str(layout.kind).upper()} file names its columns, but"
        raise InputError(path, header.line, f"{cause} {error.cause}") from None
    columns = len(header.cells)
    for line, cells, fault in rows:
        if any(cell.strip() for cell in cells[columns:]):
            counts = f"the row has {len(cells)} cells, but the first row has {columns}"
            fault = fault or f"{counts}; a cell with {separator!r} in it needs quotes"
        if fault:
            yield Record(line, fault=(line, fault))
        elif any(cell.strip() for cell in cells):
            # A spreadsheet may leave out a row's last cells, if they are empty.
            yield to_record(
                dict(zip(header.cells, cells + [""] * columns, strict=False)), line, layout
            )


def _csv_separator(header: Line, layout: FileLayout) -> str:
    """Returns `;` if that divides the header, as it does where a comma is the decimal mark."""
    names = [name.strip('"') for name in header.text.split(";")]
    return ";" if len(names) > 1 and graph_columns(names, layout) else ","


def _check_separator(header: list[str], layout: FileLayout) -> None:
    """Raises `RecordError` if a header of one cell would divide at the other kind's separator."""
    other, pattern, name = (
        ("csv", "[,;]", "commas") if layout.kind == "tsv" else ("tsv", "\t", "tabs")
    )
    names = re.split(pattern, header[0]) if len(header) == 1 else []
    if len(names) > 1 and graph_columns(names, layout):
        raise RecordError(f"{name} divide it; give the file the suffix .{other}, or --kind {other}")


def _rows(lines: Iterator[Line], path: str, separator: str) -> Iterator[_Row]:
    """Yields a table's rows. A quoted cell may run over several lines."""
    for first in lines:
        if separator == "\t" and _is_unquoted(first.text):
            yield _Row(first.number, first.text.split("\t"), first.fault)
            continue
        counted, parsed = itertools.tee(itertools.chain([first], lines))
        reader = csv.reader(
            (f"{line.text}\n" for line in parsed),
            delimiter=separator,
            skipinitialspace=True,
            strict=True,
        )
        try:
            cells, fault = next(reader), None
        except csv.Error as error:
            cells, fault = [], f'{error}; a quoted cell ends with one ", and doubles any inside it'
            if reader.line_num > 1:  # There is no telling where the next row begins.
                raise InputError(path, first.number, fault) from None
        faults = (line.fault for line in itertools.islice(counted, reader.line_num))
        yield _Row(first.number, cells, next(filter(None, faults), fault))


def _is_unquoted(row: str) -> bool:
    """Returns whether a TSV row was written with no quoting, so that its quotes are just text.

    A program that quotes cells quotes every cell that has a quotation mark, and closes it. A
    quote that runs over a tab and on past the line's end would swallow the following rows.
    """
    if _ENDS_IN_QUOTED_TAB.search(row):
        return True
    cells = [cell.strip() for cell in row.split("\t")]
    has_bare_graph = any(
        cell.startswith(("(", "<")) and cell.endswith((")", ">")) for cell in cells
    )
    return has_bare_graph and any(
        '"' in cell and (cell[0] + cell[1:][-1:] != '""' or '"' in cell[1:-1].replace('""', ""))
        for cell in cells
    )
