"""Reads rows of graphs or sentences from a CSV or TSV file whose first row names its columns."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from amrjax.formats.columns import Columns
from amrjax.formats.limits import MAX_ROW_BYTES
from amrjax.formats.lines import Line, read_lines
from amrjax.formats.records import CR_ALONE
from amrjax.formats.rows import Row
from amrjax.runtime.errors import InputError, RecordError

_NAMED_SEPARATOR = re.compile(r"sep=([,;|\t]) *")  # Excel reads this line before a table.
_ENDS_IN_QUOTED_TAB = re.compile(r'(?:^|\t)"(?:[^"\t]|"")*+\t(?:[^"]|"")*+$')
_ENDS_IN_QUOTE = re.compile(r'(?:^|\t) *"(?:[^"\t]|"")*+$')


class _Cells(NamedTuple):
    """A row's first line number, its cells in order, and any fault as in `Row`."""

    line: int
    cells: list[str]
    unreadable: str | None
    malformed: str | None = None


def table_rows(path: str, columns: Columns, *, keep_empty_cells: bool = False) -> Iterator[Row]:
    """Yields each row of a table.

    Empty rows are skipped. With `keep_empty_cells`, a table of one column keeps them, because
    that is how it writes an empty cell.
    """
    lines, kind = read_lines(path, are_rows=True), str(columns.layout.kind)
    if (first := next((line for line in lines if line.text.strip()), None)) is None:
        return
    if "\r" in first.text:
        raise InputError(path, first.number, CR_ALONE)
    separator = "\t" if kind == "tsv" else _csv_separator(first, columns)
    if named := _NAMED_SEPARATOR.fullmatch(first.text):
        first, separator = next(lines, first), named[1]
    rows = _split_rows(itertools.chain([first], lines), path, separator)
    header = next(rows)
    try:
        if fault := header.unreadable or header.malformed:
            raise RecordError(fault)
        _check_separator(header.cells, columns)
        needed = header.cells.index(columns.choose(header.cells))
    except RecordError as error:
        cause = f"the first row of a {kind.upper()} file names its columns, but"
        raise InputError(path, header.line, f"{cause} {error.cause}") from None
    width = len(header.cells)
    for line, cells, unreadable, malformed in rows:
        counts = f"the row has {len(cells)} cells, but the first row has {width}"
        if any(cell.strip() for cell in cells[width:]):
            malformed = f"{counts}; a cell with {separator!r} in it needs quotes"
        is_empty = not (unreadable or malformed or any(cell.strip() for cell in cells))
        if is_empty and not (keep_empty_cells and width == 1):
            continue
        # A spreadsheet may leave out a row's last cells, if they are empty.
        by_name = dict(zip(header.cells, cells + [""] * width, strict=False))
        is_short = not is_empty and len(cells) <= needed
        warnings = (f"the row ends before its cell for {header.cells[needed]!r}",) * is_short
        yield Row(line, by_name, unreadable, malformed, warnings)


def _csv_separator(header: Line, columns: Columns) -> str:
    """Returns `;` if that divides the header, as it does where a comma is the decimal mark."""
    names = [name.strip('"') for name in header.text.split(";")]
    return ";" if len(names) > 1 and columns.find(names) else ","


def _check_separator(header: list[str], columns: Columns) -> None:
    """Raises `RecordError` if a header of one cell would divide at the other kind's separator."""
    other, pattern = ("csv", "[,;]") if columns.layout.kind == "tsv" else ("tsv", "\t")
    names = re.split(pattern, header[0]) if len(header) == 1 else []
    if len(names) > 1 and columns.find(names):
        name = {",": "commas", ";": "semicolons", "\t": "tabs"}[header[0][len(names[0])]]
        raise RecordError(f"{name} divide it; give the file the suffix .{other}, or --kind {other}")


def _split_rows(lines: Iterator[Line], path: str, separator: str) -> Iterator[_Cells]:
    """Yields a table's rows, the header first. A quoted cell may run over several lines."""
    width = 0
    while first := next(lines, None):
        lines, ahead = itertools.tee(lines)
        if separator == "\t" and (_is_unquoted(first.text) or _is_whole(first.text, ahead, width)):
            row = _Cells(first.number, first.text.split("\t"), first.fault)
        else:
            row = _quoted_row(itertools.chain([first], lines), path, separator)
        width = width or len(row.cells)
        yield row


def _quoted_row(lines: Iterator[Line], path: str, separator: str) -> _Cells:
    """Reads one row with the usual rules of quoting, from as many lines as it takes."""
    read: list[Line] = []

    def texts() -> Iterator[str]:
        for line in lines:
            read.append(line)
            yield f"{line.text}\n"

    try:
        cells, malformed = _parse(texts(), separator), None
    except csv.Error as error:
        cells, malformed = [], f'{error}; a quoted cell ends with one ", and doubles any inside it'
        if len(read) > 1:  # There is no telling where the next row begins.
            raise InputError(path, read[0].number, malformed) from None
    return _Cells(read[0].number, cells, next((x.fault for x in read if x.fault), None), malformed)


def _parse(texts: Iterable[str], separator: str) -> list[str]:
    """Returns the cells of the first row. The limit on a cell is global, so it is put back."""
    usual_limit = csv.field_size_limit(MAX_ROW_BYTES)
    try:
        return next(csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=True))
    finally:
        csv.field_size_limit(usual_limit)


def _is_whole(row: str, following: Iterator[Line], width: int) -> bool:
    """Returns whether a TSV line has all its cells as it is, but not if its quotes are syntax.

    Such a line is `"Go," he said.` If it leaves a quote open, the next line must be a row too.
    """
    if row.count("\t") != width - 1:
        return False
    if _ENDS_IN_QUOTE.search(row):
        after = next((line.text for line in following if line.text.strip()), None)
        return after is None or (0 < after.count("\t") == width - 1 and not after[0].isspace())
    try:
        return len(_parse([row], "\t")) != width
    except csv.Error:
        return True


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
