"""The backbone for training from scratch, as Bai et al. and Song et al. do.

The subword vocabulary is learned from the training data, and the weights start at random.
"""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from amrjax.backbones.base import Backbone
from amrjax.config.model import ModelSettings
from amrjax.features.piece_graph import NO_NODE, PIECE_ROLE, PieceGraph, edges_between_vertices
from amrjax.features.pieces import NULL, UNKNOWN, Pieces
from amrjax.graphs.example import Link
from amrjax.graphs.frames import Frames
from amrjax.graphs.graph import Edge, Graph

if TYPE_CHECKING:
    from amrjax.models.architecture import Architecture


@dataclass(frozen=True)
class FromScratch(Backbone):
    """A backbone with nothing pretrained: subwords and weights come from the training split."""

    @classmethod
    def serves(cls, settings: ModelSettings) -> bool:
        return True

    @classmethod
    def open(cls, settings: ModelSettings) -> Self:
        return cls()

    @classmethod
    def wrote(cls, tables: Mapping[str, Any]) -> bool:
        return True

    @classmethod
    def from_tables(cls, tables: Mapping[str, Any], proto: bytes) -> Self:
        return cls()

    def to_tables(self) -> dict[str, Any]:
        return {}

    def new_pieces(self, texts: Iterable[str], size: int) -> Pieces:
        return Pieces.learn(texts, size)

    def load_pieces(self, proto: bytes) -> Pieces:
        return Pieces(proto)

    def lay_out(
        self, graph: Graph, pieces: Pieces, frames: Frames, context: Sequence[str] = ()
    ) -> PieceGraph:
        """Returns the graph as a sequence: a NULL token, then the subwords of each node.

        If a node has several subwords, an extra edge joins its first subword to each later one.
        """
        ids, nodes, edges, first = [NULL], [NO_NODE], [], []
        for node, word in enumerate(graph.words()):
            start = len(ids)
            first.append(start)
            ids += pieces.encode(word) or [UNKNOWN]
            nodes += [node] * (len(ids) - start)
            edges += [Edge(start, PIECE_ROLE, later) for later in range(start + 1, len(ids))]
        edges += edges_between_vertices(graph, first)
        return PieceGraph(ids, nodes, list(range(len(ids))), edges)

    def align_pieces(
        self, links: Sequence[Link], tokens: Sequence[range], graph: PieceGraph, length: int
    ) -> list[Link]:
        """Aligns every subword of a word with the first subword of each node aligned to it."""
        return sorted(
            {(at, graph.positions_of(node)[0]) for token, node in links for at in tokens[token]}
        )

    def architecture(self, settings: ModelSettings) -> "Architecture":
        from amrjax.models.architecture import Architecture  # It loads JAX.

        return Architecture(**dataclasses.asdict(settings))

    def pretrained_weights(self, settings: ModelSettings) -> dict[str, np.ndarray]:
        return {}
