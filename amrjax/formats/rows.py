"""Turns a row of a table, or an object of a JSON file, into a PENMAN record."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from amrjax.config.data import FileLayout
from amrjax.formats.lines import Line, string_lines
from amrjax.formats.pointers import without_pointers
from amrjax.formats.records import Field, Record, split_records
from amrjax.runtime.errors import InputError, RecordError

GRAPH_COLUMNS = ("amr", "graph", "penman", "amr_graph", "amr_string", "raw_amr")
SENTENCE_COLUMNS = ("sentence", "sent", "snt", "text", "utterance", "utt")
_TOKEN_COLUMNS = ("tok", "tokens")
_ID_COLUMNS = ("id", "sent_id", "sentence_id")
_LINE_BREAK = re.compile(r"\s*[\r\n]\s*")


def graph_columns(names: Collection[str], layout: FileLayout) -> list[str]:
    """Returns those of a table's column names that can be the name of its graphs."""
    return _matching(names, [layout.graph_column] if layout.graph_column else GRAPH_COLUMNS)


def sentence_columns(names: Collection[str], layout: FileLayout) -> list[str]:
    """Returns the column names that can be those of the sentences, or else of their tokens."""
    if layout.sentence_column:
        return _matching(names, [layout.sentence_column])
    return _matching(names, SENTENCE_COLUMNS) or _matching(names, _TOKEN_COLUMNS)


def check_columns(names: Collection[str], layout: FileLayout) -> None:
    """Raises `RecordError` unless there is one column of graphs, and any named one of sentences."""
    listed = ", ".join(map(repr, names))[:300] or "none"
    remedy = "name it with --graph-column or data.graph_column"
    if not (found := graph_columns(names, layout)):
        wanted = layout.graph_column or " or ".join(GRAPH_COLUMNS[:3])
        raise RecordError(f"no column or key is named {wanted}, among {listed}; {remedy}")
    if len(found) > len(set(found)):
        raise RecordError(f"two columns are named {found[0]!r}; rename one")
    if len(found) > 1:
        raise RecordError(f"either {found[0]!r} or {found[1]!r} may hold the graphs; {remedy}")
    if layout.sentence_column and not sentence_columns(names, layout):
        raise RecordError(f"no column or key is named {layout.sentence_column}, among {listed}")


def to_record(row: Mapping[str, Any], line: int, layout: FileLayout) -> Record:
    """Returns the record in a row that starts on `line`. A bad row's record has a fault."""
    try:
        check_columns(row, layout)
        record = _record_in(_text(row, graph_columns(row, layout)[0]), line)
        _add_sentence(record, row, layout)
        if (ids := _matching(row, _ID_COLUMNS)) and not record.get("id"):
            name = "" if row[ids[0]] is None else str(row[ids[0]])
            record.fields.insert(0, Field(line, "id", " ".join(name.split())))
    except (RecordError, InputError) as error:
        return Record(line, fault=(line, error.cause))
    return record


def _add_sentence(record: Record, row: Mapping[str, Any], layout: FileLayout) -> None:
    """Gives a record its row's sentence, and warns if the row has another that differs.

    The graph's cell may have metadata of its own. Its `::snt` is kept unless the user has named a
    column of sentences, because any alignments in the cell count the tokens of that line.
    """
    sentences = {repr(name): _text(row, name) for name in sentence_columns(row, layout)}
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


def _matching(names: Collection[str], wanted: Collection[str]) -> list[str]:
    """Returns the names that equal a wanted one, in the wanted order.

    If none is spelled exactly so, then case, and the space or hyphen between words, do not matter.
    """

    def plain(name: str) -> str:
        return re.sub(r"[-\s]", "_", name.strip().casefold())

    if len(wanted) == 1 and (exact := [name for name in names if name in wanted]):
        return exact
    return [name for want in wanted for name in names if plain(name) == plain(want)]


def _text(row: Mapping[str, Any], column: str) -> str:
    """Returns a cell's text. A list of strings is taken for the text's tokens."""
    value = row[column]
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = " ".join(value)
    if not isinstance(value, str | None):
        raise RecordError(f"{column!r} should hold text, but holds {str(value)[:40]}")
    return (value or "").strip()


def _record_in(cell: str, line: int) -> Record:
    """Returns the one record in a cell, with `line` as the number of each of its lines."""
    lines = (Line(line, without_pointers(x.text), x.fault) for x in string_lines(cell, ""))
    records = list(split_records(lines, ""))
    if len(records) != 1:
        fault = next((x.fault[1] for x in records if x.fault), None)
        raise RecordError(fault or f"a row should hold one graph, and this holds {len(records)}")
    return records[0]
