"""The sizes and building blocks from which a Transformer's layers are made."""

from dataclasses import dataclass
from typing import Any

import flax.linen as nn
from jaxtyping import Array, Float

from amrjax.config.model import ModelSettings
from amrjax.models.ops.matmul import Linear
from amrjax.models.positions import SinusoidalPositions


@dataclass(frozen=True)
class Architecture(ModelSettings):
    """The model's settings, with the papers' building blocks. A backbone may override any."""

    def __post_init__(self) -> None:
        """Checks nothing: the settings are valid already, and a backbone's sizes are its own."""

    @property
    def head_width(self) -> int:
        """The width of one attention head."""
        return self.width // self.heads

    @property
    def decoder_layers(self) -> int:
        """The number of layers in the decoder."""
        return self.layers

    @property
    def embedding_scale(self) -> float:
        """The factor by which subword embeddings are multiplied."""
        return self.width**0.5

    @property
    def query_scale(self) -> float:
        """The factor by which attention's queries are multiplied."""
        return self.head_width**-0.5

    @property
    def output_scale(self) -> float:
        """The factor by which the decoder's states are multiplied before the output layer."""
        return 1.0

    @property
    def final_dropout(self) -> float:
        """The dropout rate after the last norm of the encoder and of the decoder."""
        return 0.0

    @property
    def gated_feed_forward(self) -> bool:
        """Whether the feed-forward block has a GELU gate in place of a ReLU."""
        return False

    def norm(self, **naming: Any) -> nn.Module:
        """Returns a normalisation layer."""
        return nn.LayerNorm(**naming)

    def dense(self, features: int, **naming: Any) -> Linear:
        """Returns a linear layer of the Transformer itself."""
        return Linear(features, self.dtype, **naming)

    def graph_projection(self, features: int) -> Linear:
        """Returns a linear layer for a term that the graph adds: a relation, or feedback."""
        return Linear(features, self.dtype, use_bias=False)

    def positions(self, causal: bool, **naming: Any) -> nn.Module:
        """Returns the module that encodes positions. It is called like `SinusoidalPositions`."""
        return SinusoidalPositions(**naming)

    def to_unit_scale(self, x: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
        """Rescales subword embeddings for the back-parsing layers, which expect unit variance."""
        return x

    def states_for_heads(self, states: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
        """Returns the decoder's normalised states as the back-parsing heads should read them."""
        return states
