"""Turns a pipeline's result into what a job writes: text, PENMAN, CSV or JSON."""

import json
from collections.abc import Callable, Sequence

import penman

from amrjax.english.relations import Relation
from amrjax.formats.spreadsheet import csv_line
from amrjax.pipelines.json_objects import JsonObject
from amrjax.pipelines.results import Parse, Result, parse_metadata

Formatter = Callable[[Result, int], str]
"""A function from a result and the n-best size to what is printed for it."""
RELATIONS_HEADER = csv_line(["id", *Relation._fields, "warning", "error"])


def sentence_lines(result: Result, nbest: int) -> str:
    """Returns exactly `nbest` lines, of which any beyond the hypotheses are empty."""
    return "\n".join([*(x.text for x in result.hypotheses), *[""] * nbest][:nbest])


def parse_records(result: Result, nbest: int) -> str:
    """Returns a PENMAN record for each of a sentence's graphs, with a blank line after each."""
    records = []
    for rank, hypothesis in enumerate(result.hypotheses, 1):
        tree, is_ranked = penman.parse(hypothesis.text), nbest > 1 and not result.error
        ranking = {"rank": str(rank), "score": f"{hypothesis.score:.4f}"} if is_ranked else {}
        tree.metadata = {"id": result.id} | ranking | parse_metadata(result, hypothesis)
        records.append(penman.format(tree, indent=6) + "\n")
    return "\n".join(records)


def as_json(object_of: Callable[[Result, int], JsonObject]) -> Formatter:
    """Returns the formatter that prints a result's object on one line."""
    return lambda result, nbest: json.dumps(object_of(result, nbest), ensure_ascii=False)


def relation_rows(result: Result, nbest: int) -> str:
    """Returns a parse's rows of CSV. One that has no relation keeps its place with an empty row."""
    rows: list[Sequence[object]] = [*Parse.of(result).relations()] or [[""] * len(Relation._fields)]
    notes = ("", result.error) if result.error else ("; ".join(result.best.warnings), "")
    return "\n".join(csv_line([result.id, *row, *notes]) for row in rows)
