"""T5 as a backbone. The other modules of this package do the work."""

import dataclasses
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from amrjax.backbones.base import Backbone
from amrjax.backbones.t5 import annotated_layout, compact_layout, text_layout
from amrjax.backbones.t5.checkpoint import T5Shape, read_pieces, read_shape
from amrjax.backbones.t5.tokeniser import T5Pieces
from amrjax.backbones.t5.weights import checksum, read_t5_weights
from amrjax.config.model import ModelSettings
from amrjax.features.piece_graph import PieceGraph
from amrjax.features.pieces import Pieces
from amrjax.graphs.example import Link
from amrjax.graphs.frames import Frames
from amrjax.graphs.graph import Graph
from amrjax.runtime.errors import InputError

if TYPE_CHECKING:
    from amrjax.models.architecture import Architecture


_FOLDER_VARIABLE = "AMRJAX_BACKBONE"
_SYMBOLS = {"compact": compact_layout.SYMBOLS, "annotated": annotated_layout.SYMBOLS}


@dataclass(frozen=True)
class T5(Backbone):
    """A pretrained T5.

    Attributes:
        shape: Its sizes.
        proto: Its SentencePiece model.
        frozen_checksum: The checksum of its weights, if they are frozen.
        layout: How it reads graphs, as `model.layout` says.
    """

    is_pretrained = True

    shape: T5Shape
    proto: bytes
    frozen_checksum: str = ""
    layout: str = "text"

    @classmethod
    def serves(cls, settings: ModelSettings) -> bool:
        return bool(settings.pretrained)

    @classmethod
    def open(cls, settings: ModelSettings) -> Self:
        name = settings.pretrained
        shape, pieces = read_shape(name), read_pieces(name)
        frozen = checksum(read_t5_weights(name, shape, pieces)) if settings.adapter_rank else ""
        return cls(shape, pieces.proto, frozen, settings.layout)

    @classmethod
    def wrote(cls, tables: Mapping[str, Any]) -> bool:
        return "t5" in tables

    @classmethod
    def from_tables(cls, tables: Mapping[str, Any], proto: bytes) -> Self:
        layout = next((x for x in _SYMBOLS if tables.get(f"{x}_layout")), "text")
        return cls(T5Shape(**tables["t5"]), proto, tables.get("frozen_sha256", ""), layout)

    def to_tables(self) -> dict[str, Any]:
        optional = {
            "frozen_sha256": self.frozen_checksum,
            f"{self.layout}_layout": bool(self.symbols),
        }
        return {"t5": dataclasses.asdict(self.shape)} | {k: x for k, x in optional.items() if x}

    @property
    def symbols(self) -> tuple[str, ...]:
        return _SYMBOLS.get(self.layout, ())

    def with_layout(self, layout: str) -> Self:
        return dataclasses.replace(self, layout=layout)

    def new_pieces(self, texts: Iterable[str], size: int) -> T5Pieces:
        return T5Pieces(self.proto)

    def load_pieces(self, proto: bytes) -> T5Pieces:
        return T5Pieces(proto)

    def lay_out(
        self, graph: Graph, pieces: Pieces, frames: Frames, context: Sequence[str] = ()
    ) -> PieceGraph:
        if self.layout == "annotated":
            return annotated_layout.lay_out_with_annotations(graph, pieces, frames, context)
        if self.layout == "compact":
            return compact_layout.lay_out_compactly(graph, pieces)
        return text_layout.lay_out_as_text(graph, pieces)

    def align_pieces(
        self, links: Sequence[Link], tokens: Sequence[range], graph: PieceGraph, length: int
    ) -> list[Link]:
        return text_layout.align_piece_by_piece(links, tokens, graph, length)

    def architecture(self, settings: ModelSettings) -> "Architecture":
        from amrjax.backbones.t5.architecture import T5Architecture  # It loads JAX.

        return T5Architecture.of(settings, self.shape)

    def pretrained_weights(self, settings: ModelSettings) -> dict[str, np.ndarray]:
        (encoder,) = settings.encoders
        weights = self._checked_weights(settings)
        return {k.replace("graph_encoder/", f"{encoder}_encoder/"): x for k, x in weights.items()}

    def _checked_weights(self, settings: ModelSettings) -> dict[str, np.ndarray]:
        if not self.frozen_checksum:
            return read_t5_weights(settings.pretrained, self.shape, T5Pieces(self.proto))
        folders = [x for x in os.environ.get(_FOLDER_VARIABLE, "").split(os.pathsep) if x]
        causes = {}
        for name in folders or [settings.pretrained]:
            try:
                if read_shape(name) == self.shape:
                    weights = read_t5_weights(name, self.shape, T5Pieces(self.proto))
                    if checksum(weights) == self.frozen_checksum:
                        return weights
                causes[name] = "these are other weights"
            except InputError as error:
                causes[name] = error.cause
        raise InputError(
            os.pathsep.join(causes),
            None,
            f"the adapter needs the weights of {settings.pretrained} that it was trained on, but "
            f"{'; '.join(dict.fromkeys(causes.values()))}. Put that model's config.json, "
            f"spiece.model and model.safetensors in a folder, and add it to {_FOLDER_VARIABLE}",
        )

    def width_and_layers(self, settings: ModelSettings) -> tuple[int, int]:
        return self.shape.width, self.shape.decoder_layers

    def standalone(self) -> Self:
        return dataclasses.replace(self, frozen_checksum="")
