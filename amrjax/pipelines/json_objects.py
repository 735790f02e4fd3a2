"""The JSON object of each kind of result, as the commands print it and the service returns it."""

from typing import Any

from amrjax.decoding.results import Hypothesis
from amrjax.pipelines.results import Result, reported_score

JsonObject = dict[str, Any]


def sentence_object(result: Result, nbest: int) -> JsonObject:
    """Returns the JSON object of a generated or translated sentence."""
    ranked = [_fields(x, "text") for x in result.hypotheses]
    for fields, explanation in zip(ranked, result.explanations, strict=False):
        fields |= explanation.to_dict()
    return _object({"id": result.id}, ranked, result, nbest)


def parse_object(result: Result, nbest: int) -> JsonObject:
    """Returns the JSON object of a parse."""
    ranked = [
        _fields(x, "graph") | {"doubtful": bool(x.doubtful), "spans": x.spans, "grammar": x.grammar}
        for x in result.hypotheses
    ]
    about = {"id": result.id, "sentence": result.source or ""}
    start = {} if result.start is None else {"start": result.start}
    return _object(about | start, ranked, result, nbest)


def rewriting_object(result: Result, nbest: int) -> JsonObject:
    """Returns the JSON object of a rewriting. If it has no text, `reason` says why."""
    ranked = [_fields(x, "text") | {"round_trip": x.round_trip} for x in result.hypotheses]
    about = {"id": result.id, "sentence": result.source or "", "graph": result.edited_graph}
    if not result.best.text and result.best.warnings:
        about["reason"] = result.best.warnings[0]
    return _object(about, ranked, result, nbest)


def _object(about: JsonObject, ranked: list[JsonObject], result: Result, nbest: int) -> JsonObject:
    extras = {
        "nbest": nbest > 1 and ranked[0]["score"] is not None and ranked,
        "warnings": not result.error and result.best.warnings,
        "error": result.error,
    }
    return about | ranked[0] | {key: value for key, value in extras.items() if value}


def _fields(hypothesis: Hypothesis, text_key: str) -> JsonObject:
    fields = {text_key: hypothesis.text, "score": reported_score(hypothesis)}
    if hypothesis.round_trip is not None:
        fields |= {"round_trip": hypothesis.round_trip, "doubtful": hypothesis.doubtful}
    return fields
