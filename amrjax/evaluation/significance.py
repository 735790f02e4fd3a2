"""Compares systems with a baseline, by sacrebleu's paired bootstrap and by variation over seeds."""

import math
import statistics
from collections.abc import Sequence
from typing import Any, NamedTuple

import scipy
from sacrebleu.significance import PairedTest

from amrjax.evaluation.metrics import NAMES, Scorer

LEVEL = 0.05
FEW_SENTENCES = 30  # With fewer, resamples are so alike that any difference can look significant.


class Outputs(NamedTuple):
    """A system's name, and its output sentences from each seed."""

    name: str
    runs: Sequence[Sequence[str]]


def compare(
    systems: Sequence[Outputs], references: Sequence[str], scorer: Scorer
) -> dict[str, Any]:
    """Returns each system's scores, and its significance against the first system.

    The bootstrap uses each system's run with the median BLEU.
    """
    scores = [[scorer.score(run, references) for run in system.runs] for system in systems]
    medians = [median_index([run["bleu"] for run in runs]) for runs in scores]
    named: list[tuple[str, Sequence[str]]] = [
        (x.name, scorer.preprocess(x.runs[n])) for x, n in zip(systems, medians, strict=True)
    ]
    test_signatures, results = PairedTest(
        named, scorer.metrics(), [scorer.preprocess(references)], "bs"
    )()
    del results["System"]
    rows: list[dict[str, Any]] = [
        {"name": x.name, "median_run": n} for x, n in zip(systems, medians, strict=True)
    ]
    for metric, tests in zip(NAMES, results.values(), strict=True):
        values = [[run[metric] for run in runs] for runs in scores]
        max_score = math.inf if metric == "ter" else 100
        for row, seed_scores, test in zip(rows, values, tests, strict=True):
            row[metric] = over_seeds(seed_scores) | _significance(
                test, tests[0], seed_scores, values[0], max_score
            )
    signatures = scores[0][0]["signatures"]
    signatures |= dict(
        zip(NAMES, map(scorer.full_signature, test_signatures.values()), strict=True)
    )
    for row, runs in zip(rows, scores, strict=True):
        if scorer.jar:
            meteors = [run["meteor"] for run in runs]
            row["meteor"] = None if None in meteors else over_seeds(meteors)
    return {"sentences": len(references), "systems": rows, "signatures": signatures}


def median_index(values: list[float]) -> int:
    """Returns the index of the median value, or of the lower of the two middle values."""
    return values.index(statistics.median_low(values))


def over_seeds(values: list[float]) -> dict[str, Any]:
    """Returns the mean (`score`) and standard deviation (`spread`) of a metric over seeds."""
    spread = statistics.stdev(values) if len(values) > 1 else None
    return {"score": statistics.fmean(values), "spread": spread, "runs": values}


def _significance(
    test: Any, base: Any, seed_scores: list[float], baseline_scores: list[float], max_score: float
) -> dict[str, Any]:
    """Returns a metric's confidence interval, and its p-values against the baseline.

    `test` and `base` are sacrebleu's bootstrap results for the system and the baseline. The lists
    are their scores for each seed.
    """
    p = p_over_seeds = None
    if test is not base:
        # sacrebleu counts the resamples that differ by more than the systems do. Between equal
        # systems there are none, and it would call them different with p = 0.001.
        p = 1.0 if test.score == base.score else test.p_value
        p_over_seeds = welch(seed_scores, baseline_scores)
    return {
        "interval": [
            max(float(test.mean - test.ci), 0),
            min(float(test.mean + test.ci), max_score),
        ],
        "p_value": p,
        "significant": p is not None and p < LEVEL,
        "p_value_over_seeds": p_over_seeds,
    }


def welch(first: list[float], second: list[float]) -> float | None:
    """Returns the p-value of Welch's t-test, or None if there are too few runs or no variance."""
    if min(len(first), len(second)) < 2 or len(set(first)) == len(set(second)) == 1:
        return None
    sides = [(statistics.fmean(x), statistics.stdev(x), len(x)) for x in (first, second)]
    return float(scipy.stats.ttest_ind_from_stats(*sides[0], *sides[1], equal_var=False).pvalue)
