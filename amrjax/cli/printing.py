"""Prints results to standard output, as text or as JSON."""

import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from amrjax.runtime.errors import InputError

if TYPE_CHECKING:
    from amrjax.inference.predict import Prediction


def print_scores(scores: Mapping[str, Any], as_json: bool, heading: str = "") -> None:
    """Prints each metric's score with its sacrebleu-style signature, as text or as JSON."""
    from amrjax.evaluation import tables

    lines = [heading] * bool(heading) + [
        f"{tables.LABELS[name]:<7}{tables.number(scores[name], 2):>6}  {signature}"
        for name, signature in scores["signatures"].items()
    ]
    print(json.dumps(scores) if as_json else "\n".join(lines), flush=True)


def print_comparison(compared: Mapping[str, Any], as_json: bool) -> None:
    """Prints the table that compares systems with a baseline."""
    from amrjax.evaluation import tables

    print(json.dumps(compared) if as_json else str(tables.scores(compared)).rstrip())


def print_predictions(items: Iterable["Prediction | InputError"], nbest: int, jsonl: bool) -> None:
    """Prints `nbest` lines, or one JSON object, for each input."""
    for position, item in enumerate(items, 1):
        if jsonl:
            lines = [json.dumps(_as_object(item, position, nbest), ensure_ascii=False)]
        else:
            texts = [] if isinstance(item, InputError) else [x.text for x in item.hypotheses]
            lines = (texts + [""] * nbest)[:nbest]
        print(*lines, sep="\n", flush=True)


def print_json_list(name: str, elements: Iterable[Mapping[str, Any]]) -> None:
    """Prints `"name": [...]` as part of a JSON object, streaming the list's elements."""
    print(f'"{name}": [', end="")
    for index, element in enumerate(elements):
        print(",\n" if index else "\n", json.dumps(element, ensure_ascii=False), sep="", end="")
    print("\n]", end="")


def _as_object(item: "Prediction | InputError", position: int, nbest: int) -> dict[str, Any]:
    if isinstance(item, InputError):
        return {"id": str(position), "text": "", "score": None, "error": str(item)}
    ranked = [{"text": x.text, "score": x.score} for x in item.hypotheses[:nbest]]
    for hypothesis, explanation in zip(ranked, item.explanations, strict=False):
        hypothesis |= explanation.to_dict()
    extras = {"nbest": ranked if nbest > 1 else None, "warnings": item.warnings}
    return {"id": item.id, **ranked[0], **{key: value for key, value in extras.items() if value}}
