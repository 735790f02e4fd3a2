"""Smatch over a corpus, its breakdown, and the significance of a difference between parsers."""

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from amrjax.evaluation.metrics import Scorer
from amrjax.evaluation.significance import LEVEL, Outputs, median_index, over_seeds, welch
from amrjax.formats.amr import read_graph
from amrjax.graphs.graph import Graph
from amrjax.graphs.smatch.breakdown import PARTS, WHOLE, count_pair
from amrjax.graphs.smatch.matching import SECONDS_PER_PAIR
from amrjax.runtime.progress import progress_bar

log = logging.getLogger(__name__)
SIGNATURE = "exact|wiki:no|case:lc"
_RESAMPLES, _SEED = 1_000, 12_345


class Parses(NamedTuple):
    """A parser's name, and its graphs from each seed."""

    name: str
    runs: Sequence[Sequence[Graph]]


class SmatchScorer(Scorer):
    """Scores a parser's outputs, each of which is one line of PENMAN, in place of sentences."""

    dev_metrics = ("smatch",)

    def score(
        self, hypotheses: Sequence[str], references: Sequence[str], names: Sequence[str] = ()
    ) -> dict[str, Any]:
        """Returns Smatch with its breakdown or, if `names` asks for it, Smatch alone.

        That one ranks checkpoints, so it has no time limit that the processor's speed could meet.
        """
        parsed, gold = read_graphs(hypotheses), read_graphs(references)
        scores = smatch(parsed, gold, False, None) if names else smatch(parsed, gold)
        return {x: scores[x] for x in names or scores} | {"signatures": {"smatch": SIGNATURE}}


def read_graphs(lines: Sequence[str]) -> list[Graph]:
    """Returns the graph on each line of PENMAN that `to_penman` wrote."""
    return list(map(read_graph, lines))


def count_triples(
    parsed: Sequence[Graph],
    gold: Sequence[Graph],
    seconds: float | None = SECONDS_PER_PAIR,
    breakdown: bool = False,
) -> dict[str, Int[np.ndarray, "pairs 4"]]:
    """Returns each pair's `Count`, for the whole graphs and for any parts of the breakdown."""
    rows = []
    with progress_bar("matching", len(gold), "graphs") as bar:
        for first, second in zip(parsed, gold, strict=True):
            rows.append(count_pair(first, second, seconds, breakdown))
            bar.update()
    tables = {x: np.array([row[x] for row in rows]) for x in (WHOLE, *PARTS * breakdown)}
    for name, table in tables.items():
        if (inexact := _count_inexact(table)) and seconds is not None:
            log.warning(
                "warning: %d of the pairs had no proven best match for %s within %g s. The score "
                "may be too low: it is from %.2f to %.2f",
                *(inexact, name, seconds, _f1(table.sum(0)), _upper_bound(table)),
            )
    return tables


def smatch(
    parsed: Sequence[Graph],
    gold: Sequence[Graph],
    breakdown: bool = True,
    seconds: float | None = SECONDS_PER_PAIR,
) -> dict[str, Any]:
    """Returns `smatch`, `precision` and `recall` from 0 to 100.

    `inexact` counts the pairs whose best map is unproven, and the true score is at most
    `upper_bound`. `breakdown` has the F1 of each part, or None if neither side has such a part.
    """
    tables = count_triples(parsed, gold, seconds, breakdown)
    shared, in_parsed, in_gold, _ = totals = tables[WHOLE].sum(0)
    scores = {
        "smatch": float(_f1(totals)),
        "precision": float(100 * shared / in_parsed),
        "recall": float(100 * shared / in_gold),
        "inexact": _count_inexact(tables[WHOLE]),
        "upper_bound": _upper_bound(tables[WHOLE]),
    }
    if not breakdown:
        return scores
    parts = {name: tables[name].sum(0) for name in PARTS}
    return scores | {"breakdown": {k: float(_f1(x)) if x.any() else None for k, x in parts.items()}}


def compare_parsers(systems: Sequence[Parses], gold: Sequence[Graph]) -> dict[str, Any]:
    """Returns each parser's Smatch, and its significance against the first by a paired bootstrap.

    The result has the form of `significance.compare`, and the test is that of sacrebleu.
    """
    samples = np.random.default_rng(_SEED).integers(len(gold), size=(_RESAMPLES, len(gold)))
    rows: list[dict[str, Any]] = []
    for system in systems:
        tables = [count_triples(run, gold)[WHOLE] for run in system.runs]
        values = [float(_f1(table.sum(0))) for table in tables]
        median = median_index(values)
        resampled = _f1(np.array([tables[median][sample].sum(0) for sample in samples]))
        p = p_over_seeds = None
        if not rows:
            base_values, base_score, base_resampled = values, values[median], resampled
        else:
            gaps = np.abs(resampled - base_resampled)
            as_large = np.sum(gaps - gaps.mean() > abs(values[median] - base_score))
            p = 1.0 if values[median] == base_score else float(as_large + 1) / (_RESAMPLES + 1)
            p_over_seeds = welch(values, base_values)
        tests = {
            "interval": np.percentile(resampled, [2.5, 97.5]).tolist(),
            "p_value": p,
            "significant": p is not None and p < LEVEL,
            "p_value_over_seeds": p_over_seeds,
        }
        rows.append(
            {"name": system.name, "median_run": median, "smatch": over_seeds(values) | tests}
        )
    return {"sentences": len(gold), "systems": rows, "signatures": {"smatch": SIGNATURE}}


def compare_outputs(
    systems: Sequence[Outputs], references: Sequence[str], scorer: Scorer
) -> dict[str, Any]:
    """Is `compare_parsers` for lines of PENMAN, with the arguments of `significance.compare`."""
    parses = [Parses(name, list(map(read_graphs, runs))) for name, runs in systems]
    return compare_parsers(parses, read_graphs(references))


def _f1(totals: Int[np.ndarray, "*shape 4"]) -> Float[np.ndarray, "*shape"]:
    return 200 * totals[..., 0] / (totals[..., 1] + totals[..., 2])


def _upper_bound(table: Int[np.ndarray, "pairs 4"]) -> float:
    _, in_parsed, in_gold, bound = table.sum(0)
    return float(200 * bound / (in_parsed + in_gold))


def _count_inexact(table: Int[np.ndarray, "pairs 4"]) -> int:
    return int(np.sum(table[:, 0] < table[:, 3]))
