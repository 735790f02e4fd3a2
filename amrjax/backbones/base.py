"""The interface of a backbone."""

import abc
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from amrjax.config.model import ModelSettings
from amrjax.features.piece_graph import PieceGraph
from amrjax.features.pieces import Pieces
from amrjax.graphs.example import Link
from amrjax.graphs.graph import Graph

if TYPE_CHECKING:
    from amrjax.models.architecture import Architecture


class Backbone(abc.ABC):
    """Decides a model's subwords, graph layout, positions, norms and starting weights.

    A backbone is a frozen dataclass, which a `Vocabulary` holds. Only `architecture` may import
    JAX, so that input can be checked without it.

    Attributes:
        frozen_checksum: Identifies the weights that an adapter is trained on, if there is one.
    """

    frozen_checksum = ""

    @classmethod
    @abc.abstractmethod
    def serves(cls, settings: ModelSettings) -> bool:
        """Returns whether these settings ask for this kind of backbone."""

    @classmethod
    @abc.abstractmethod
    def open(cls, settings: ModelSettings) -> Self:
        """Returns the backbone for a new run, downloading it if necessary."""

    @classmethod
    @abc.abstractmethod
    def wrote(cls, tables: Mapping[str, Any]) -> bool:
        """Returns whether this kind of backbone wrote the tables of a `vocabulary.json`."""

    @classmethod
    @abc.abstractmethod
    def from_tables(cls, tables: Mapping[str, Any], proto: bytes) -> Self:
        """Returns the backbone of a stored model, given its tables and its SentencePiece model."""

    @abc.abstractmethod
    def to_tables(self) -> dict[str, Any]:
        """Returns the entries that the backbone adds to `vocabulary.json`."""

    @abc.abstractmethod
    def new_pieces(self, texts: Iterable[str], size: int) -> Pieces:
        """Returns the subwords of a new model. A backbone with none learns them from the texts."""

    @abc.abstractmethod
    def load_pieces(self, proto: bytes) -> Pieces:
        """Returns the subwords of a stored SentencePiece model."""

    @abc.abstractmethod
    def lay_out(self, graph: Graph, pieces: Pieces) -> PieceGraph:
        """Returns a graph as the sequence of subwords that the encoder reads."""

    @abc.abstractmethod
    def align_pieces(
        self, links: Sequence[Link], tokens: Sequence[range], graph: PieceGraph, length: int
    ) -> list[Link]:
        """Turns (token, node) links into (target position, encoder position) links.

        `tokens` has the target positions of each token, and `length` counts all target positions.
        """

    @abc.abstractmethod
    def architecture(self, settings: ModelSettings) -> "Architecture":
        """Returns the sizes and the building blocks of the network's layers."""

    @abc.abstractmethod
    def pretrained_weights(self, settings: ModelSettings) -> dict[str, np.ndarray]:
        """Returns the weights that the backbone supplies, under keys such as `pieces/table`.

        If they are frozen, it raises an error unless they are those that the run began with.
        """

    def standalone(self) -> Self:
        """Returns the backbone of a model that holds all its weights, and so has none frozen."""
        return self
