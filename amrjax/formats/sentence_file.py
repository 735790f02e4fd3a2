"""Reads the sentences that a model is given: from plain text, a table or JSON."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from amrjax.config.data import FileLayout
from amrjax.formats.columns import SentenceColumns
from amrjax.formats.entries import Entry
from amrjax.formats.json_file import json_rows
from amrjax.formats.lines import read_lines, string_lines
from amrjax.formats.not_prose import refusing_what_is_not_prose
from amrjax.formats.parallel import ParallelFile, parse_sentences
from amrjax.formats.penman_file import kind_by_suffix
from amrjax.formats.rows import Row
from amrjax.formats.table_file import table_rows
from amrjax.runtime.errors import InputError, RecordError, UnusableInput

log = logging.getLogger(__name__)
_LINE_BREAK = re.compile(r"[\n-\r\x1c-\x1e\x85\u2028\u2029]")  # As in `str.splitlines`.


def read_sentence_file(path: str, layout: FileLayout, *, join_bpe: bool = False) -> ParallelFile:
    """Reads the sentences of any kind of file, and gives an example or an error for each.

    A file is plain text unless `layout.kind` or its suffix names a table or JSON. The kind `text`
    also turns off the check that the lines are not those of some other format.
    """
    columns = SentenceColumns(layout._replace(kind=layout.kind or kind_by_suffix(path)))
    match kind := columns.layout.kind:
        case "json" | "jsonl":
            rows = json_rows(path, columns)
        case "csv" | "tsv":
            rows = table_rows(path, columns, keep_empty_cells=True)
        case _ if layout.sentence_column:
            cause = "--sentence-column needs a table or JSON, but this is read as plain text"
            raise InputError(path, None, f"{cause}; give --kind csv, tsv, json or jsonl")
        case _:
            lines = read_lines(path)
            checked = lines if kind == "text" else refusing_what_is_not_prose(lines, path)
            items = parse_sentences(checked, path, join_bpe=join_bpe, keeps_offsets=True)
            return ParallelFile(path, "lines", items)
    return ParallelFile(path, "rows", _parse_rows(rows, path, columns, join_bpe))


def parse_sentence(text: str, path: str, line: int, join_bpe: bool) -> Entry | InputError:
    """Returns the example of one input, or an error.

    Each line break becomes one space, so that characters keep their offsets.
    """
    (only,) = string_lines(_LINE_BREAK.sub(" ", text) + "\n", path)
    lines = [only._replace(number=line)]
    return next(parse_sentences(lines, path, join_bpe=join_bpe, keeps_offsets=True))


def _parse_rows(
    rows: Iterable[Row], path: str, columns: SentenceColumns, join_bpe: bool
) -> Iterator[Entry | InputError]:
    first_column = None
    for position, row in enumerate(rows, 1):
        if row.unreadable or row.malformed:
            kind = UnusableInput if row.unreadable else InputError
            yield kind(path, row.line, row.fault, row.id)
            continue
        try:
            column = columns.choose(row.cells)
            if first_column is None and not columns.find([column]):
                log.info("%s: the sentences are read from its only column, %r", path, column)
            first_column = first_column or column
            if column != first_column and not columns.find([column]):
                raise RecordError(f"the key is {column!r}, but the first row's is {first_column!r}")
        except RecordError as error:
            yield InputError(path, row.line, error.cause, row.id)
        else:
            yield _parse_cell(row, column, path, position, join_bpe)


def _parse_cell(
    row: Row, column: str, path: str, position: int, join_bpe: bool
) -> Entry | InputError:
    """Returns the example in a row's cell. Without an id of its own, it has the row's position."""
    try:
        item = parse_sentence(row.text(column), path, row.line, join_bpe)
    except RecordError as error:
        return UnusableInput(path, row.line, error.cause, row.id)
    if isinstance(item, InputError):
        return UnusableInput(path, row.line, item.cause, row.id)
    warnings = (*row.id_warnings, *row.warnings)
    example = replace(item.example, id=row.id or str(position), warnings=warnings)
    return replace(item, example=example, has_own_id=bool(row.id))
