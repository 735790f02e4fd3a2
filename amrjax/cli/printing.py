"""Prints a pipeline's results to standard output, as text, PENMAN, CSV or JSON."""

import json
import logging
from collections.abc import Callable, Iterable, Sequence

import penman
import typer

from amrjax.english.relations import Relation
from amrjax.formats.spreadsheet import csv_line
from amrjax.pipelines.json_objects import JsonObject
from amrjax.pipelines.results import Parse, Result, parse_metadata

log = logging.getLogger(__name__)
Formatter = Callable[[Result, int], str]
"""A function from a result and the n-best size to what is printed for it."""
RELATIONS_HEADER = csv_line(["id", *Relation._fields, "warning", "error"])


def print_results(
    results: Iterable[Result],
    formatter: Formatter,
    nbest: int,
    path: str,
    skip: bool,
    header: str = "",
) -> None:
    """Prints each result, and then exits with status 1 if any has an error, unless `skip`."""
    count = failures = 0
    for result in results:
        if header and not count:
            print(header)
        print(formatter(result, nbest), flush=True)
        count, failures = count + 1, failures + bool(result.error)
    if not count:
        print(header, end="\n" * bool(header))
        log.warning("%s: warning: there is nothing in it", path)
    if failures:
        log.warning("Inputs without an answer: %d of %d", failures, count)
        raise typer.Exit(0 if skip else 1)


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
