"""T5 as a backbone. The other modules of this package do the work."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from amrjax.backbones.base import Backbone
from amrjax.backbones.t5 import layout
from amrjax.backbones.t5.checkpoint import T5Shape, read_pieces, read_shape
from amrjax.backbones.t5.tokeniser import T5Pieces
from amrjax.config.model import ModelSettings
from amrjax.features.piece_graph import PieceGraph
from amrjax.features.pieces import Pieces
from amrjax.graphs.example import Link
from amrjax.graphs.graph import Graph

if TYPE_CHECKING:
    from amrjax.models.architecture import Architecture
    from amrjax.models.network import Network, Params


@dataclass(frozen=True)
class T5(Backbone):
    """A pretrained T5, given by its sizes and its SentencePiece model."""

    shape: T5Shape
    proto: bytes

    @classmethod
    def serves(cls, settings: ModelSettings) -> bool:
        return bool(settings.pretrained)

    @classmethod
    def open(cls, settings: ModelSettings) -> Self:
        return cls(read_shape(settings.pretrained), read_pieces(settings.pretrained).proto)

    @classmethod
    def wrote(cls, tables: Mapping[str, Any]) -> bool:
        return "t5" in tables

    @classmethod
    def from_tables(cls, tables: Mapping[str, Any], proto: bytes) -> Self:
        return cls(T5Shape(**tables["t5"]), proto)

    def to_tables(self) -> dict[str, Any]:
        return {"t5": dataclasses.asdict(self.shape)}

    def new_pieces(self, texts: Iterable[str], size: int) -> T5Pieces:
        return T5Pieces(self.proto)

    def load_pieces(self, proto: bytes) -> T5Pieces:
        return T5Pieces(proto)

    def lay_out(self, graph: Graph, pieces: Pieces) -> PieceGraph:
        return layout.lay_out_as_text(graph, pieces)

    def align_pieces(
        self, links: Sequence[Link], tokens: Sequence[range], graph: PieceGraph, length: int
    ) -> list[Link]:
        return layout.align_piece_by_piece(links, tokens, graph, length)

    def architecture(self, settings: ModelSettings) -> "Architecture":
        from amrjax.backbones.t5.architecture import T5Architecture

        return T5Architecture.of(settings, self.shape)

    def pretrained_params(self, network: "Network", seed: int) -> "Params":
        from amrjax.backbones.t5.weights import load_t5_params

        return load_t5_params(network, self.shape, T5Pieces(self.proto), seed)
