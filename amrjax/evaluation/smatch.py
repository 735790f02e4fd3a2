"""Smatch over a corpus, its breakdown, and the significance of a difference between parsers."""

import logging
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from amrjax.evaluation.metrics import Scorer
from amrjax.evaluation.significance import LEVEL, Outputs, median_index, over_seeds, welch
from amrjax.formats.amr import read_graph
from amrjax.graphs.graph import Graph
from amrjax.graphs.smatch.matching import SECONDS_PER_PAIR, best_match
from amrjax.graphs.smatch.triples import BREAKDOWN, Triples, all_triples
from amrjax.runtime.progress import progress_bar

log = logging.getLogger(__name__)
SIGNATURE = "exact|wiki:no|case:lc"
_RESAMPLES, _SEED = 1_000, 12_345


class Counts(NamedTuple):
    """The numbers of triples in each pair of graphs.

    Attributes:
        table: For each pair, the shared triples, the parsed graph's and the gold graph's.
        inexact: The number of pairs whose best map was not proven within the time limit.
    """

    table: Int[np.ndarray, "pairs 3"]
    inexact: int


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
    triples_of: Callable[[Graph], Triples] = all_triples,
    seconds: float | None = SECONDS_PER_PAIR,
) -> Counts:
    """Matches each parsed graph with its gold graph, and counts their triples."""
    rows, inexact = [], 0
    with progress_bar("matching", len(gold), "graphs") as bar:
        for first, second in zip(map(triples_of, parsed), map(triples_of, gold), strict=True):
            match = best_match(first, second, seconds)
            rows.append((match.shared, first.size, second.size))
            inexact += not match.is_exact
            bar.update()
    if inexact and seconds is not None:
        log.warning(
            "warning: %d of the pairs had no proven best match after %g s each. They count with "
            "the best match found, so the score may be too low",
            inexact,
            seconds,
        )
    return Counts(np.array(rows).reshape(-1, 3), inexact)


def smatch(
    parsed: Sequence[Graph],
    gold: Sequence[Graph],
    breakdown: bool = True,
    seconds: float | None = SECONDS_PER_PAIR,
) -> dict[str, Any]:
    """Returns `smatch`, `precision` and `recall` from 0 to 100, and the count of `inexact` pairs.

    `breakdown` has the F1 of each part of the graphs, or None if neither side has such a part.
    """
    table, inexact = count_triples(parsed, gold, seconds=seconds)
    shared, in_parsed, in_gold = totals = table.sum(0)
    scores = {
        "smatch": float(_f1(totals)),
        "precision": float(100 * shared / in_parsed),
        "recall": float(100 * shared / in_gold),
        "inexact": inexact,
    }
    if not breakdown:
        return scores
    parts = {k: count_triples(parsed, gold, x, seconds).table.sum(0) for k, x in BREAKDOWN.items()}
    return scores | {"breakdown": {k: float(_f1(x)) if x.any() else None for k, x in parts.items()}}


def compare_parsers(systems: Sequence[Parses], gold: Sequence[Graph]) -> dict[str, Any]:
    """Returns each parser's Smatch, and its significance against the first by a paired bootstrap.

    The result has the form of `significance.compare`, and the test is that of sacrebleu.
    """
    samples = np.random.default_rng(_SEED).integers(len(gold), size=(_RESAMPLES, len(gold)))
    rows: list[dict[str, Any]] = []
    for system in systems:
        tables = [count_triples(run, gold).table for run in system.runs]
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


def _f1(totals: Int[np.ndarray, "*shape 3"]) -> Float[np.ndarray, "*shape"]:
    return 200 * totals[..., 0] / (totals[..., 1] + totals[..., 2])
