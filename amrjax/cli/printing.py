"""Prints results to standard output, as text or as JSON."""

import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from amrjax.runtime.errors import InputError

if TYPE_CHECKING:
    from amrjax.decoding.search import Hypothesis
    from amrjax.inference.predict import Prediction
    from amrjax.inference.rewriting.rewriter import Rewritten


def print_scores(scores: Mapping[str, Any], as_json: bool, heading: str = "") -> None:
    """Prints each metric's score with its sacrebleu-style signature, as text or as JSON."""
    from amrjax.evaluation import tables

    lines = [heading] * bool(heading) + [
        f"{tables.LABELS[name]:<7}{tables.number(scores[name], 2):>6}  {signature}"
        for name, signature in scores["signatures"].items()
    ]
    details = {x: scores[x] for x in ("precision", "recall") if x in scores}
    details |= scores.get("breakdown", {})
    lines += [f"  {x.replace('_', ' '):<13}{tables.number(y, 2):>6}" for x, y in details.items()]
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


def print_parses(items: Iterable["Prediction | InputError"], nbest: int, jsonl: bool) -> None:
    """Prints a PENMAN record for each of a sentence's best graphs, or one JSON object for all."""
    import penman

    from amrjax.tasks.parsing import EMPTY_GRAPH

    for position, item in enumerate(items, 1):
        about: dict[str, Any] = {"id": str(position), "sentence": ""}
        if isinstance(item, InputError):
            ranked: list[dict[str, Any]] = [{"graph": EMPTY_GRAPH, "score": None}]
            extras: dict[str, Any] = {"error": str(item)}
        else:
            about["sentence"] = item.source
            ranked = [{"graph": x.text, "score": x.score} for x in item.hypotheses[:nbest]]
            extras = {"nbest": ranked * (nbest > 1), "warnings": item.warnings}
        if jsonl:
            extras = {key: value for key, value in extras.items() if value}
            print(json.dumps(about | ranked[0] | extras, ensure_ascii=False), flush=True)
            continue
        for rank, parse in enumerate(ranked, 1):
            tree = penman.parse(parse["graph"])
            ranking = (
                {"rank": str(rank), "score": f"{parse['score'] or 0:.4f}"} if nbest > 1 else {}
            )
            tree.metadata = {"id": about["id"], **ranking, "snt": about["sentence"]}
            print(penman.format(tree, indent=6), end="\n\n", flush=True)


def print_rewritings(results: Iterable["Rewritten"], nbest: int, jsonl: bool) -> None:
    """Prints `nbest` lines, or one JSON object, for each sentence."""
    for position, result in enumerate(results, 1):
        ranked = [{"text": x.text, "round_trip": x.round_trip} for x in result.hypotheses]
        padded = (ranked + [{"text": "", "round_trip": None}] * nbest)[:nbest]
        about = {"id": str(position), "sentence": result.sentence, "graph": result.graph}
        extras = {"nbest": ranked * (nbest > 1), "reason": result.reason}
        fields = about | padded[0] | {key: value for key, value in extras.items() if value}
        lines = [json.dumps(fields, ensure_ascii=False)] if jsonl else [x["text"] for x in padded]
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
    ranked = [_fields(x) for x in item.hypotheses[:nbest]]
    for hypothesis, explanation in zip(ranked, item.explanations, strict=False):
        hypothesis |= explanation.to_dict()
    extras = {"nbest": ranked if nbest > 1 else None, "warnings": item.warnings}
    return {"id": item.id, **ranked[0], **{key: value for key, value in extras.items() if value}}


def _fields(hypothesis: "Hypothesis") -> dict[str, Any]:
    names = ("text", "score", "round_trip", "doubtful")
    return {x: getattr(hypothesis, x) for x in names if getattr(hypothesis, x) is not None}
