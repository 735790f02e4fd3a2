"""Defines `Row`, a row of a table or an object of a JSON file, and makes PENMAN records of rows."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from amrjax.config.data import FileLayout
from amrjax.formats.columns import ID_COLUMNS, GraphColumns, SentenceColumns, matching
from amrjax.formats.lines import Line, string_lines
from amrjax.formats.pointers import without_pointers
from amrjax.formats.records import Field, Record, split_records
from amrjax.runtime.errors import InputError, RecordError

_LINE_BREAK = re.compile(r"\s*[\r\n]\s*")
_GAP_IN_ID = re.compile(r"[\s\x00-\x1f\ud800-\udfff]+")


class Row(NamedTuple):
    """A row of a table, or an object of a JSON file.

    Attributes:
        line: The number of its first line.
        cells: Its values by their column's name. A faulty row has those that could be read.
        unreadable: Why one of its lines is not text, if one is not.
        malformed: What is wrong with its syntax, if anything is.
        warnings: What is odd about it, but no error.
    """

    line: int
    cells: Mapping[str, Any]
    unreadable: str | None = None
    malformed: str | None = None
    warnings: tuple[str, ...] = ()

    @property
    def fault(self) -> str:
        """Why the row cannot be used, or empty if it can."""
        return self.unreadable or self.malformed or ""

    @property
    def id(self) -> str:
        """The row's id, or empty if it has none.

        It is safe in a `# ::id` line, where a line break would end it and `::` would start a key.
        """
        return re.sub("::+", ":", _GAP_IN_ID.sub(" ", self._written_id)).strip()

    @property
    def id_warnings(self) -> tuple[str, ...]:
        """A warning if the id had to be changed."""
        if (name := self.id) == (written := self._written_id):
            return ()
        # The old id is not quoted, because a warning is metadata too.
        cause = "has a double colon" if "::" in written else "has more than single spaces"
        return (f"the id {cause}, so it becomes {name!r}",)

    @property
    def _written_id(self) -> str:
        ids = (self.cells[name] for name in matching(self.cells, ID_COLUMNS))
        return "" if _is_null(value := next(ids, None)) else str(value).strip()

    def text(self, column: str) -> str:
        """Returns a cell's text. A list of strings is taken for the text's tokens."""
        value = self.cells[column]
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            value = " ".join(value)
        if _is_null(value):
            return ""
        if not isinstance(value, str):
            raise RecordError(f"{column!r} should hold text, but holds {str(value)[:40]}")
        return value


def _is_null(value: Any) -> bool:
    """Returns whether a JSON value is null, or is the NaN that pandas has for an empty cell."""
    return value is None or (isinstance(value, float) and math.isnan(value))


def to_records(rows: Iterable[Row], columns: GraphColumns) -> Iterator[Record]:
    """Yields the record in each row. A bad row's record has a fault."""
    for row in rows:
        try:
            if row.fault:
                raise RecordError(row.fault)
            record = _record_in(row.text(columns.choose(row.cells)).strip(), row.line)
            _add_sentence(record, row, columns.layout)
            if matching(row.cells, ID_COLUMNS) and not record.get("id"):
                record.fields.insert(0, Field(row.line, "id", row.id))
        except (RecordError, InputError) as error:
            record = Record(row.line, fault=(row.line, error.cause))
        yield record


def _add_sentence(record: Record, row: Row, layout: FileLayout) -> None:
    """Gives a record its row's sentence, and warns if the row has another that differs.

    The graph's cell may have metadata of its own. Its `::snt` is kept unless the user has named a
    column of sentences, because any alignments in the cell count the tokens of that line.
    """
    sentences = {
        repr(name): row.text(name).strip() for name in SentenceColumns(layout).find(row.cells)
    }
    if not layout.sentence_column and (own := record.get("snt")):
        sentences = {"::snt": own.value} | sentences
    if not (filled := [(name, text) for name, text in sentences.items() if text]):
        return
    name, sentence = filled[0]
    if others := [x for x, text in filled if "".join(text.split()) != "".join(sentence.split())]:
        record.warnings.append(f"the sentence is read from {name}, not {others[0]}")
    if name != "::snt":
        sentence = _LINE_BREAK.sub(" ", sentence)
        if fault := next(string_lines(sentence, "")).fault:
            raise RecordError(fault)
        record.fields.insert(0, Field(record.line, "snt", sentence))


def _record_in(cell: str, line: int) -> Record:
    """Returns the one record in a cell, with `line` as the number of each of its lines."""
    lines = (Line(line, without_pointers(x.text), x.fault) for x in string_lines(cell, ""))
    records = list(split_records(lines, ""))
    if len(records) != 1:
        fault = next((x.fault[1] for x in records if x.fault), None)
        raise RecordError(fault or f"a row should hold one graph, and this holds {len(records)}")
    return records[0]
