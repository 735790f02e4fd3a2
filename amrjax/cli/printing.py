"""Prints a pipeline's results to standard output, as text, PENMAN or JSON."""

import json
import logging
from collections.abc import Callable, Iterable
from typing import Any

import penman
import typer

from amrjax.decoding.results import Hypothesis
from amrjax.pipelines.results import Result, parse_metadata, reported_score

log = logging.getLogger(__name__)
Formatter = Callable[[Result, int], str]
"""A function from a result and the n-best size to what is printed for it."""


def print_results(
    results: Iterable[Result], formatter: Formatter, nbest: int, path: str, skip: bool
) -> None:
    """Prints each result, and then exits with status 1 if any has an error, unless `skip`."""
    count = failures = 0
    for result in results:
        print(formatter(result, nbest), flush=True)
        count, failures = count + 1, failures + bool(result.error)
    if not count:
        log.warning("%s: warning: there is nothing in it", path)
    if failures:
        log.warning("Inputs without an answer: %d of %d", failures, count)
        raise typer.Exit(0 if skip else 1)


def sentence_lines(result: Result, nbest: int) -> str:
    """Returns exactly `nbest` lines, of which any beyond the hypotheses are empty."""
    return "\n".join([*(x.text for x in result.hypotheses), *[""] * nbest][:nbest])


def sentence_json(result: Result, nbest: int) -> str:
    """Returns the JSON object of a generated or translated sentence."""
    ranked = [_fields(x, "text") for x in result.hypotheses]
    for fields, explanation in zip(ranked, result.explanations, strict=False):
        fields |= explanation.to_dict()
    return _json({"id": result.id}, ranked, result, nbest)


def parse_records(result: Result, nbest: int) -> str:
    """Returns a PENMAN record for each of a sentence's graphs, with a blank line after each."""
    records = []
    for rank, hypothesis in enumerate(result.hypotheses, 1):
        tree, is_ranked = penman.parse(hypothesis.text), nbest > 1 and not result.error
        ranking = {"rank": str(rank), "score": f"{hypothesis.score:.4f}"} if is_ranked else {}
        tree.metadata = {"id": result.id} | ranking | parse_metadata(result, hypothesis)
        records.append(penman.format(tree, indent=6) + "\n")
    return "\n".join(records)


def parse_json(result: Result, nbest: int) -> str:
    """Returns the JSON object of a parse."""
    ranked = [
        _fields(x, "graph") | {"spans": x.spans, "grammar": x.grammar} for x in result.hypotheses
    ]
    about = {"id": result.id, "sentence": result.source or ""}
    start = {} if result.start is None else {"start": result.start}
    return _json(about | start, ranked, result, nbest)


def rewriting_json(result: Result, nbest: int) -> str:
    """Returns the JSON object of a rewriting. If it has no text, `reason` says why."""
    ranked = [_fields(x, "text") | {"round_trip": x.round_trip} for x in result.hypotheses]
    about = {"id": result.id, "sentence": result.source or "", "graph": result.edited_graph}
    if not result.best.text and result.best.warnings:
        about["reason"] = result.best.warnings[0]
    return _json(about, ranked, result, nbest)


def _json(about: dict[str, Any], ranked: list[dict[str, Any]], result: Result, nbest: int) -> str:
    extras = {
        "nbest": nbest > 1 and ranked[0]["score"] is not None and ranked,
        "warnings": not result.error and result.best.warnings,
        "error": result.error,
    }
    fields = about | ranked[0] | {key: value for key, value in extras.items() if value}
    return json.dumps(fields, ensure_ascii=False)


def _fields(hypothesis: Hypothesis, text_key: str) -> dict[str, Any]:
    fields = {text_key: hypothesis.text, "score": reported_score(hypothesis)}
    if hypothesis.round_trip is not None:
        fields |= {"round_trip": hypothesis.round_trip, "doubtful": hypothesis.doubtful}
    return fields
