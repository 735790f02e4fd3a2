"""Scores a parser's outputs, each of which is one line of PENMAN."""

from collections.abc import Sequence
from typing import Any

from amrjax.evaluation.metrics import Scorer
from amrjax.evaluation.smatch.scores import SIGNATURE, smatch
from amrjax.formats.amr import read_graph
from amrjax.graphs.graph import Graph


class SmatchScorer(Scorer):
    """Scores graphs by Smatch, in place of sentences by BLEU."""

    dev_metrics = ("smatch",)

    def score(
        self, hypotheses: Sequence[str], references: Sequence[str], names: Sequence[str] = ()
    ) -> dict[str, Any]:
        """Returns Smatch alone if `names` asks for it, and otherwise with its breakdown."""
        scores = smatch(read_graphs(hypotheses), read_graphs(references), breakdown=not names)
        return {x: scores[x] for x in names or scores} | {"signatures": {"smatch": SIGNATURE}}


def read_graphs(lines: Sequence[str]) -> list[Graph]:
    """Returns the graph on each line of PENMAN that `to_penman` wrote."""
    return list(map(read_graph, lines))
