"""The interface of a backbone, which is what a model starts from: random weights or a T5."""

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
    """Defines what differs between training from scratch and starting from a model such as T5.

    That is the tokeniser, how a graph becomes the encoder's input, the position encoding, the kind
    of layer normalisation, and the initial weights.

    A backbone is a frozen dataclass, which a `Vocabulary` holds. Only its `architecture` method may
    import JAX, so that a user's input can be checked without loading JAX.

    Attributes:
        frozen_checksum: The checksum of the frozen pretrained weights if the model trains a LoRA
            adapter, and otherwise empty.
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
        """Returns whether a saved model was built on this kind of backbone.

        `tables` is the parsed content of the model's `vocabulary.json`.
        """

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
    def lay_out(self, graph: Graph, pieces: Pieces) -> PieceGraph:
        """Returns a graph as the sequence of subwords that the encoder reads."""

    @abc.abstractmethod
    def align_pieces(
        self, links: Sequence[Link], tokens: Sequence[range], graph: PieceGraph, length: int
    ) -> list[Link]:
        """Turns word-to-node alignments into (target position, encoder position) pairs.

        `tokens` has the positions of each word's subwords in the target, and `length` is the number
        of subwords in the target.
        """

    @abc.abstractmethod
    def architecture(self, settings: ModelSettings) -> "Architecture":
        """Returns the sizes and the building blocks of the network's layers."""

    @abc.abstractmethod
    def pretrained_weights(self, settings: ModelSettings) -> dict[str, np.ndarray]:
        """Returns the weights that the backbone supplies, under keys such as `pieces/table`.

        If the weights are frozen, it raises an error unless they match the weights that training
        began with.
        """

    @property
    def symbols(self) -> tuple[str, ...]:
        """The tokens of a laid-out graph that are not subwords. Their ids follow the subwords'."""
        return ()

    def standalone(self) -> Self:
        """Returns this backbone with no frozen weights, for a model that saves all its weights."""
        return self
