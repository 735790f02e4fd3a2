"""BLEU and output length for examples grouped into ranges of size, called brackets.

This follows Figure 5 of Bai et al. and Figure 5 of Song et al.
"""

import bisect
import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from amrjax.evaluation.study import Study
from amrjax.graphs.example import Example


class Measure(NamedTuple):
    """A measure of an example's size, and the brackets (ranges of size) that it is grouped into.

    Attributes:
        label: The measure's name in tables and plots.
        starts: The smallest size in each bracket.
        of: Returns an example's size, or None if the measure does not apply to it.
    """

    label: str
    starts: tuple[int, ...]
    of: Callable[[Example], int | None]


MEASURES = {
    "graph_size": Measure(
        "nodes in the graph",
        (0, 6, 11, 21, 31, 41, 51),
        lambda x: len(x.graph.nodes) if x.graph else None,
    ),
    "sentence_length": Measure(
        "words in the sentence",
        (0, 6, 11, 21, 31),
        lambda x: len((x.source or x.target or "").split()),
    ),
    "reentrancies": Measure(
        "re-entrancies", (0, 1, 2, 3, 6), lambda x: x.graph.reentrancies() if x.graph else None
    ),
}


def by_bracket(study: Study, measure: Measure) -> list[dict[str, Any]]:
    """Groups the examples into ranges of size, and returns each system's scores in each range.

    Each result has the range's name and the values from `scores_on_subset`. Empty ranges are left
    out.
    """
    members = defaultdict(list)
    for index, example in enumerate(study.examples):
        if (size := measure.of(example)) is not None:
            members[bisect.bisect_right(measure.starts, size) - 1].append(index)
    return [
        {"bracket": _name(measure.starts, n)} | scores_on_subset(study, members[n])
        for n in sorted(members)
    ]


def scores_on_subset(study: Study, members: Sequence[int]) -> dict[str, Any]:
    """Returns each system's BLEU and output length on the examples with these indices.

    Both are means over the system's seeds. The references' mean length is returned too. Lengths are
    counted in BLEU's tokens.
    """
    bleu, references = study.scorer.bleu(), study.references

    def select(texts: list[str]) -> list[str]:
        return study.scorer.preprocess([texts[index] for index in members])

    selected_references = select(references)
    scores = [
        [bleu.corpus_score(select(run.sentences), [selected_references]) for run in system.runs]
        for system in study.systems
    ]
    return {
        "examples": len(members),
        "reference_length": scores[0][0].ref_len / len(members),
        "bleu": [statistics.fmean(x.score for x in runs) for runs in scores],
        "length": [statistics.fmean(x.sys_len for x in runs) / len(members) for runs in scores],
    }


def _name(starts: tuple[int, ...], n: int) -> str:
    """Returns the name of the nth range of sizes, such as `≤5` or `51+`."""
    if n == len(starts) - 1:
        return f"{starts[n]}+"
    low, high = starts[n], starts[n + 1] - 1
    return str(low) if low == high else f"{low}–{high}" if low else f"≤{high}"
