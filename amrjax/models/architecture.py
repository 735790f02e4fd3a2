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
    """The model's settings, plus methods that create its norms, linear layers and positions.

    The defaults are for a model trained from scratch. A pretrained backbone, such as T5, overrides
    them in a subclass.
    """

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
    def symbol_scale(self) -> float:
        """The factor that makes new embeddings about as long as the subwords' embeddings."""
        return self.width**0.5

    @property
    def symbol_output_scale(self) -> float:
        """The factor by which a parser's logits of symbols are multiplied."""
        # With an output layer of its own, a T5 has large states and leaves its logits unscaled.
        is_unscaled = self.is_anchored and self.pretrained and not self.tied_output
        return self.symbol_scale / self.embedding_scale / (self.width**0.5 if is_unscaled else 1)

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
        """Returns a linear layer for the Transformer's attention, feed-forward or output."""
        return Linear(features, self.dtype, **naming)

    def graph_projection(self, features: int) -> Linear:
        """Returns a linear layer for graph information that is added to the Transformer.

        That information is a relation between nodes, or the predicted nodes and edges that are fed
        back into the decoder.
        """
        return Linear(features, self.dtype, use_bias=False)

    def positions(self, causal: bool, **naming: Any) -> nn.Module:
        """Returns the module that encodes positions. It is called like `SinusoidalPositions`."""
        return SinusoidalPositions(**naming)

    def to_unit_scale(self, x: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
        """Rescales subword embeddings for the back-parsing layers, which expect unit variance."""
        return x

    def states_for_heads(self, states: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
        """Rescales layer-normalised states for the layers that predict nodes and edges.

        By default the states are unchanged. T5 overrides this.
        """
        return states
