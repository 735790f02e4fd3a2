"""Systems beside a baseline: sacrebleu's paired bootstrap, and the spread over seeds."""

import math
import statistics
from collections.abc import Sequence
from typing import Any, NamedTuple

from sacrebleu.significance import PairedTest

from amrjax.evaluation.metrics import NAMES, Scorer

LEVEL = 0.05
FEW_SENTENCES = 30  # Resamples of fewer are so alike that any difference can look significant.


class Outputs(NamedTuple):
    """A system's sentences, from each of its seeds."""

    name: str
    runs: Sequence[Sequence[str]]


def compare(
    systems: Sequence[Outputs], references: Sequence[str], scorer: Scorer
) -> dict[str, Any]:
    """The first system is the baseline. The bootstrap takes each system's run of median BLEU."""
    scores = [[scorer.score(run, references) for run in system.runs] for system in systems]
    medians = [_median([run["bleu"] for run in runs]) for runs in scores]
    named: list[tuple[str, Sequence[str]]] = [
        (x.name, scorer.prepared(x.runs[n])) for x, n in zip(systems, medians, strict=True)
    ]
    signed, results = PairedTest(named, scorer.metrics(), [scorer.prepared(references)], "bs")()
    del results["System"]
    rows: list[dict[str, Any]] = [
        {"name": x.name, "median_run": n} for x, n in zip(systems, medians, strict=True)
    ]
    for metric, tests in zip(NAMES, results.values(), strict=True):
        values = [[run[metric] for run in runs] for runs in scores]
        most = math.inf if metric == "ter" else 100
        for row, own, test in zip(rows, values, tests, strict=True):
            row[metric] = _over_seeds(own) | _tested(test, tests[0], own, values[0], most)
    signatures = scores[0][0]["signatures"]
    signatures |= dict(zip(NAMES, map(scorer.signed, signed.values()), strict=True))
    for row, runs in zip(rows, scores, strict=True):
        if scorer.jar:
            meteors = [run["meteor"] for run in runs]
            row["meteor"] = None if None in meteors else _over_seeds(meteors)
    return {"sentences": len(references), "systems": rows, "signatures": signatures}


def _median(values: list[float]) -> int:
    return values.index(statistics.median_low(values))


def _over_seeds(values: list[float]) -> dict[str, Any]:
    spread = statistics.stdev(values) if len(values) > 1 else None
    return {"score": statistics.fmean(values), "spread": spread, "runs": values}


def _tested(
    test: Any, base: Any, own: list[float], others: list[float], most: float
) -> dict[str, Any]:
    """`test` and `base` are sacrebleu's results, and the lists are scores over seeds."""
    p = seeds = None
    if test is not base:
        # sacrebleu counts the resamples that differ by more than the systems do. Between equal
        # systems there are none, and it would call them different with p = 0.001.
        p = 1.0 if test.score == base.score else test.p_value
        seeds = _welch(own, others)
    return {
        "interval": [max(float(test.mean - test.ci), 0), min(float(test.mean + test.ci), most)],
        "p_value": p,
        "significant": p is not None and p < LEVEL,
        "p_value_over_seeds": seeds,
    }


def _welch(first: list[float], second: list[float]) -> float | None:
    if min(len(first), len(second)) < 2 or len(set(first)) == len(set(second)) == 1:
        return None
    from scipy.stats import ttest_ind_from_stats  # Slow to import, and seldom needed.

    sides = [(statistics.fmean(x), statistics.stdev(x), len(x)) for x in (first, second)]
    return float(ttest_ind_from_stats(*sides[0], *sides[1], equal_var=False).pvalue)
