"""Adds up each system's human ratings from the CSV sheets that raters have filled in."""

import csv
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from amrjax.evaluation.human import sheet
from amrjax.evaluation.human.sheet import Candidate, Key
from amrjax.evaluation.tables import Table, number
from amrjax.formats.lines import read_lines
from amrjax.runtime.errors import InputError

_COLUMNS = (sheet.CODE, sheet.VERDICT, sheet.FLUENCY, *sheet.KEPT.values(), sheet.DISCOURSE_KEPT)
_YES_OR_NO = {"yes": 1, "y": 1, "1": 1, "no": 0, "n": 0, "0": 0}
_MAX_FLUENCY = 5


class _Row(NamedTuple):
    """One row of a filled-in rating sheet.

    It has the row's file, line and cells. `candidate` says which system and example were rated.
    """

    path: str
    line: int
    candidate: Candidate
    cells: dict[str, str]

    def error(self, cause: str) -> InputError:
        return InputError(self.path, self.line, cause)


def tally(key: Key, paths: Sequence[str]) -> dict[str, Any]:
    """Returns each system's wins and ratings, from the filled-in rating sheets at these paths.

    `key` says which system wrote each row. Each measure, such as fluency, has its `value` and the
    number of rows `judged`. An empty cell is not counted.
    """
    ratings: list[dict[str, list[tuple[float, float]]]] = [defaultdict(list) for _ in key.systems]
    wins, ties = [0] * len(key.systems), 0
    for path in paths:
        items = defaultdict(list)
        for row in _read(path, key):
            items[row.candidate.example].append(row)
            for measure, given, out_of in _ratings(row):
                ratings[row.candidate.system][measure].append((given, out_of))
        for verdict in map(_verdict, items.values()):
            ties += verdict == "tie"
            if isinstance(verdict, int):
                wins[verdict] += 1
    systems = [
        {"name": name, "wins": won} | {x: _summed(x, by_measure[x]) for x in by_measure}
        for name, won, by_measure in zip(key.systems, wins, ratings, strict=True)
    ]
    return {"raters": len(paths), "verdicts": sum(wins) + ties, "ties": ties, "systems": systems}


def table(tallied: dict[str, Any]) -> Table:
    """Returns the result of `tally` as a table."""
    systems, known = tallied["systems"], (*sheet.KEPT, "fluency", *sheet.DISCOURSE)
    shown = [name for name in known if any(name in system for system in systems)]
    rows = [
        [system["name"], str(system["wins"])]
        + [
            f"{number(x['value'], 2)} ({x['judged']})" if (x := system.get(n)) else ""
            for n in shown
        ]
        for system in systems
    ]
    header = [name.title() + " %" * (name != "fluency") for name in shown]
    note = "Ties: {ties} of {verdicts} verdicts. In brackets is the number of judgements."
    title = f"Human evaluation. Raters: {tallied['raters']}"
    return Table(title, ["System", "Wins", *header], rows, (note.format(**tallied),))


def _read(path: str, key: Key) -> Iterator[_Row]:
    """Yields the rows of a filled-in rating sheet, checking its header and each row's id code.

    Only cells that hold ASCII are used, so it does not matter how a spreadsheet encoded the others.
    """
    lines = [f"{line.text}\n" for line in read_lines(path)]
    delimiter = max(",;\t", key="".join(lines[:1]).count)  # It depends on the rater's locale.
    reader, seen = csv.reader(lines, delimiter=delimiter), set()
    try:
        header = [name.strip().lower() for name in next(reader, [])]
        if bad_columns := [name for name in _COLUMNS if header.count(name) != 1]:
            raise InputError(
                path, 1, f"the first row must name the column {bad_columns[0]!r}, once"
            )
        for values in reader:
            given = dict(zip(header, values, strict=False))
            cells = {name: given.get(name, "").strip().lower() for name in _COLUMNS}
            if not any(cells.values()):
                continue
            if (code := cells[sheet.CODE]) not in key.rows or code in seen:
                cause = "stands twice" if code in seen else "is not in the key; is it this sheet's?"
                raise InputError(path, reader.line_num, f"the code {code[:40]!r} {cause}")
            seen.add(code)
            yield _Row(path, reader.line_num, key.rows[code], cells)
    except csv.Error as error:
        raise InputError(path, reader.line_num, f"it is not CSV: {error}") from None


def _ratings(row: _Row) -> Iterator[tuple[str, float, float]]:
    """Yields (measure, rating, what the rating is out of) for each measure judged in a row."""
    for measure, column in sheet.KEPT.items():
        maximum = getattr(row.candidate, measure)
        if row.cells[column] and ((kept := _number(row, column, maximum)) or maximum):
            yield measure, kept, maximum
    if row.cells[sheet.FLUENCY]:
        yield "fluency", _number(row, sheet.FLUENCY, _MAX_FLUENCY), 1
    if answer := row.cells[sheet.DISCOURSE_KEPT]:
        if not row.candidate.discourse:
            raise row.error("this item has no discourse relation: leave that cell empty")
        if answer not in _YES_OR_NO:
            raise row.error(f"discourse kept is {answer!r}, and not yes or no")
        yield row.candidate.discourse, _YES_OR_NO[answer], 1


def _number(row: _Row, column: str, maximum: int) -> float:
    """Returns the number in a cell, which must be from 0 to `maximum`."""
    try:
        value = float(row.cells[column].replace(",", "."))
    except ValueError:
        value = math.nan
    if not 0 <= value <= maximum:
        raise row.error(f"{column} is {row.cells[column]!r}, and not a number from 0 to {maximum}")
    return value


def _verdict(rows: list[_Row]) -> int | str | None:
    """Returns the index of the system that a rater judged best on one example.

    The result is `"tie"` for a tie, and None if the rater gave no verdict.
    """
    judged = [row for row in rows if row.cells[sheet.VERDICT]]
    words = [row.cells[sheet.VERDICT] for row in judged]
    if words == ["win"]:
        return judged[0].candidate.system
    if set(words) - {"tie"}:
        raise judged[-1].error(
            f"an item takes win on one row, or tie, and not {' and '.join(words)}"
        )
    return "tie" if words else None


def _summed(measure: str, ratings: list[tuple[float, float]]) -> dict[str, float]:
    """Combines one system's ratings on one measure, and counts them.

    The value is the mean rating for fluency, and the percentage preserved for any other measure.
    """
    given, out_of = map(sum, zip(*ratings, strict=True))
    return {"value": given / out_of * (1 if measure == "fluency" else 100), "judged": len(ratings)}
