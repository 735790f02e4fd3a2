"""`amrjax score`, and how scores are printed."""

import json
from collections.abc import Mapping
from typing import Any

from amrjax.errors import InputError
from amrjax.evaluation import metrics
from amrjax.graphs.parallel import counts_first, match, read_sentences
from amrjax.settings import ScoreSettings


def score(hypotheses: str, references: str, settings: ScoreSettings, as_json: bool) -> None:
    sides = (read_sentences(path, join_subwords=False) for path in (hypotheses, references))
    pairs = [entry.example for entry in counts_first(match(*sides))]
    if not pairs:
        raise InputError(references, None, "there is no sentence in it")
    written, right = [x.source or "" for x in pairs], [x.target or "" for x in pairs]
    print_scores(metrics.score(written, right, settings), as_json)


def print_scores(scores: Mapping[str, Any], as_json: bool, heading: str = "") -> None:
    lines = [heading] * bool(heading) + [
        f"{label:<7}{scores[name]:6.2f}  {scores['signatures'][name]}"
        for name, label in metrics.NAMES.items()
    ]
    print(json.dumps(scores) if as_json else "\n".join(lines), flush=True)
