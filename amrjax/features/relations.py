"""The vocabulary of relations between pairs of nodes (Eq. 1 of Bai et al.), and of arc labels.

A relation is the sequence of edge labels on the shortest path between two nodes.
"""

import functools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from jaxtyping import UInt16

from amrjax.config.data import FeatureSettings
from amrjax.features.piece_graph import PieceGraph
from amrjax.graphs.paths import LabelPath, shortest_paths

T = TypeVar("T", str, LabelPath)

NO_RELATION, SELF, OTHER, FIRST_PATH = range(4)
LOOP_LABEL, OTHER_LABEL, FIRST_LABEL = range(3)
"""Arc label n uses row `SELF + n` of the relation embeddings, so labels and paths share rows."""

_MAX_PATH_LENGTH = 16
_MAX_STEPS = 1_000
_MAX_COUNTED_PATHS = 2_000_000


@dataclass(frozen=True)
class Relations:
    """The vocabulary of edge-label paths between nodes, each with a row of relation embeddings.

    Attributes:
        paths: The commonest paths. The first `labels` of them are the one-step arc labels.
        labels: The number of arc labels.
        steps: The commonest single steps. If there are any, a path that is not in `paths` backs
            off to the sum of three rows: its first step, its last step and its length. If there
            are none, it gets the row `OTHER`.
    """

    paths: tuple[LabelPath, ...] = ()
    labels: int = 0
    steps: tuple[str, ...] = ()

    @classmethod
    def learn(
        cls, graphs: Iterable[PieceGraph], arc_labels: Counter[str], settings: FeatureSettings
    ) -> "Relations":
        """Builds the vocabulary from the commonest edge-label paths in the graphs."""
        counts: Counter[LabelPath] = Counter()
        steps: Counter[str] = Counter()
        for graph in graphs:
            paths = [path for _, _, path in _pairs(graph) if path]
            counts.update(paths)
            steps.update(path[0] for path in paths if len(path) == 1)
            if len(counts) > _MAX_COUNTED_PATHS:  # Nearly all long paths occur once.
                counts = Counter(dict(counts.most_common(_MAX_COUNTED_PATHS // 4)))
        labels = [(label,) for label in commonest(arc_labels, settings.arc_labels)]
        table = tuple(dict.fromkeys([*labels, *commonest(counts, settings.paths)]))
        backs_off = settings.rare_paths == "back_off"
        return cls(
            table[: max(settings.paths, len(labels))],
            len(labels),
            commonest(steps, _MAX_STEPS) if backs_off else (),
        )

    def __len__(self) -> int:
        back_off = 2 * (len(self.steps) + 1) + _MAX_PATH_LENGTH if self.steps else 0
        return FIRST_PATH + len(self.paths) + back_off

    def label(self, step: str) -> int:
        """Returns the id of an arc's label."""
        row = self._rows.get((step,), OTHER)
        return row - SELF if row < FIRST_PATH + self.labels else OTHER_LABEL

    def encode(self, graph: PieceGraph) -> UInt16[np.ndarray, "nodes nodes parts"]:
        """Returns the relation ids for each pair of positions in the graph's subword sequence.

        A pair's relation is the sum of the embeddings of its ids, of which there are one or three.
        """
        size, parts = graph.size, 3 if self.steps else 1
        rows = np.zeros((size, size, parts), np.uint16)
        rows[..., 0] = OTHER
        for start, end, path in _pairs(graph):
            if row := self._rows.get(path):
                rows[start, end, 0] = row
            elif self.steps:
                rows[start, end] = self._back_off(path)
        return rows[np.ix_(graph.vertices, graph.vertices)]

    def _back_off(self, path: LabelPath) -> tuple[int, int, int]:
        base, unseen = FIRST_PATH + len(self.paths), len(self.steps)
        first, last = (self._step_ids.get(path[end], unseen) for end in (0, -1))
        block = unseen + 1
        return (
            base + first,
            base + block + last,
            base + 2 * block + min(len(path), _MAX_PATH_LENGTH) - 1,
        )

    @functools.cached_property
    def _rows(self) -> dict[LabelPath, int]:
        return {(): SELF} | {path: row for row, path in enumerate(self.paths, FIRST_PATH)}

    @functools.cached_property
    def _step_ids(self) -> dict[str, int]:
        return {step: index for index, step in enumerate(self.steps)}


def commonest(counts: Counter[T], size: int) -> tuple[T, ...]:
    """Returns the commonest items. Ties are broken alphabetically, not by corpus order."""
    return tuple(sorted(counts, key=lambda item: (-counts[item], item))[:size])


def _pairs(graph: PieceGraph) -> Iterator[tuple[int, int, LabelPath]]:
    for start, paths in enumerate(shortest_paths(graph.size, graph.edges)):
        for end, path in paths.items():
            yield start, end, path
