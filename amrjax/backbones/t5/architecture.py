"""T5's building blocks: RMS norms, no biases, and relative positions."""

import dataclasses
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from amrjax.backbones.t5.checkpoint import T5Shape
from amrjax.config.model import ModelSettings
from amrjax.models.architecture import Architecture
from amrjax.models.ops.matmul import Linear
from amrjax.models.positions import AttentionBias, States


@dataclasses.dataclass(frozen=True, kw_only=True)
class T5Architecture(Architecture):
    """The layer sizes and building blocks that make our Transformer match a T5 checkpoint."""

    shape: T5Shape

    @classmethod
    def of(cls, settings: ModelSettings, shape: T5Shape) -> "T5Architecture":
        """Returns an architecture with these model settings, but the T5 checkpoint's sizes."""
        sizes = ("width", "heads", "feed_forward", "layers", "tied_output")
        values = dataclasses.asdict(settings) | {name: getattr(shape, name) for name in sizes}
        return cls(**values, shape=shape)

    @property
    def head_width(self) -> int:
        return self.shape.head_width

    @property
    def decoder_layers(self) -> int:
        return self.shape.decoder_layers

    @property
    def embedding_scale(self) -> float:
        return 1.0

    @property
    def symbol_scale(self) -> float:
        return self.width / 2  # T5's commonest subwords have about this length.

    @property
    def query_scale(self) -> float:
        return 1.0  # T5's weights include the scale.

    @property
    def output_scale(self) -> float:
        return self.width**-0.5 if self.shape.scaled_output else 1.0

    @property
    def final_dropout(self) -> float:
        return self.dropout

    @property
    def gated_feed_forward(self) -> bool:
        return self.shape.activation == "gated-gelu"

    def norm(self, **naming: Any) -> nn.Module:
        return nn.RMSNorm(self.shape.epsilon, **naming)

    def dense(self, features: int, **naming: Any) -> Linear:
        return Linear(
            features, self.dtype, use_bias=False, adapter_rank=self.adapter_rank, **naming
        )

    def graph_projection(self, features: int) -> Linear:
        # It starts at zero, so that the untrained network is exactly the pretrained T5.
        return Linear(features, self.dtype, use_bias=False, kernel_init=nn.initializers.zeros)

    def positions(self, causal: bool, **naming: Any) -> nn.Module:
        return RelativePositions(self.shape, causal, **naming)

    def to_unit_scale(self, x: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
        return x * self.width**-0.5  # T5's embeddings are about this much longer than ours.

    def states_for_heads(self, states: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
        return jax.nn.standardize(states)  # Their scale differs from one T5 to the next.


class RelativePositions(nn.Module):
    """T5's relative position bias, which is added to each attention head's scores.

    The bias depends on the distance from the query to the key. All layers share it.
    """

    shape: T5Shape
    causal: bool

    @nn.compact
    def __call__(
        self, inputs: States, queries: Int[Array, " #queries"], keys: Int[Array, "*batch keys"]
    ) -> tuple[States, AttentionBias]:
        """Returns the inputs unchanged, and the bias for self-attention."""
        table = self.param("table", nn.initializers.zeros, (self.shape.buckets, self.shape.heads))
        far = self.shape.max_distance
        distances = jnp.clip(keys[..., None, :] - queries[:, None], -far, far)
        bias = table[self._buckets(np.arange(-far, far + 1))].T[:, distances + far]
        return inputs, jnp.moveaxis(bias, 0, -3)

    @nn.nowrap
    def _buckets(self, offsets: Int[np.ndarray, " offsets"]) -> Int[np.ndarray, " offsets"]:
        """Returns T5's bucket for each relative position.

        Each short distance has a bucket of its own, and longer distances share buckets.
        """
        count = self.shape.buckets if self.causal else self.shape.buckets // 2
        distances, exact = np.maximum(-offsets, 0) if self.causal else np.abs(offsets), count // 2
        share = np.log2(np.maximum(distances, 1) / exact) / np.log2(self.shape.max_distance / exact)
        coarse = np.minimum(exact + (share * (count - exact)).astype(int), count - 1)
        after = count * (offsets > 0) * (not self.causal)
        return np.where(distances < exact, distances, coarse) + after
