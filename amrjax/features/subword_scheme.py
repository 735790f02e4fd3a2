"""The part of a backbone that a vocabulary needs."""

import abc
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Self

from amrjax.features.piece_graph import PieceGraph
from amrjax.features.pieces import Pieces
from amrjax.graphs.example import Link
from amrjax.graphs.frames import Frames
from amrjax.graphs.graph import Graph


class SubwordScheme(abc.ABC):
    """Decides which subwords a model has, and how a graph is laid out in them."""

    is_pretrained: ClassVar[bool] = False

    @classmethod
    @abc.abstractmethod
    def from_tables(cls, tables: Mapping[str, Any], proto: bytes) -> Self:
        """Rebuilds the backbone of a saved model.

        `tables` is the parsed content of the model's `vocabulary.json`, and `proto` is its
        serialised SentencePiece model.
        """

    @abc.abstractmethod
    def to_tables(self) -> dict[str, Any]:
        """Returns the keys and values that the backbone adds to `vocabulary.json`."""

    @abc.abstractmethod
    def new_pieces(self, texts: Iterable[str], size: int) -> Pieces:
        """Returns the subword vocabulary for a new model.

        A pretrained backbone returns its own vocabulary. Any other backbone learns a vocabulary of
        at most `size` subwords from the texts.
        """

    @abc.abstractmethod
    def load_pieces(self, proto: bytes) -> Pieces:
        """Returns the subword vocabulary of a serialised SentencePiece model."""

    @abc.abstractmethod
    def lay_out(
        self, graph: Graph, pieces: Pieces, frames: Frames, context: Sequence[str] = ()
    ) -> PieceGraph:
        """Returns a graph as the sequence of subwords that the encoder reads.

        Only the annotated layout reads `frames`, and the `context` of `Example`.
        """

    @abc.abstractmethod
    def align_pieces(
        self, links: Sequence[Link], tokens: Sequence[range], graph: PieceGraph, length: int
    ) -> list[Link]:
        """Turns word-to-node alignments into (target position, encoder position) pairs.

        `tokens` has the positions of each word's subwords in the target, and `length` is the number
        of subwords in the target.
        """

    def with_layout(self, layout: str) -> Self:
        """Returns the backbone with another `model.layout`, if it has several."""
        return self

    @property
    def symbols(self) -> tuple[str, ...]:
        """The tokens of a laid-out graph that are not subwords. Their ids follow the subwords'."""
        return ()
