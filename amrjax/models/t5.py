"""What T5 (Raffel et al. 2020) has and our other Transformers do not: its sizes and positions."""

import dataclasses

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from amrjax.features.t5 import T5Shape
from amrjax.settings import ModelSettings


@dataclasses.dataclass(frozen=True, kw_only=True)
class T5Settings(ModelSettings):
    """Settings whose sizes are a checkpoint's. Given these, the Transformer's layers are T5's."""

    shape: T5Shape

    def __post_init__(self) -> None:
        """T5's heads need not divide its width, and the rest has been checked."""

    @classmethod
    def of(cls, settings: ModelSettings, shape: T5Shape) -> "T5Settings":
        sizes = ("width", "heads", "feed_forward", "layers", "tied_output")
        values = dataclasses.asdict(settings) | {name: getattr(shape, name) for name in sizes}
        return cls(**values, shape=shape)


class PositionBias(nn.Module):
    """What each head adds to its scores, by the distance of a key. All layers share it."""

    shape: T5Shape
    causal: bool

    @nn.compact
    def __call__(
        self, queries: Int[Array, " queries"], keys: Int[Array, " keys"]
    ) -> Float[Array, "heads queries keys"]:
        table = self.param("table", nn.initializers.zeros, (self.shape.buckets, self.shape.heads))
        far = self.shape.max_distance
        distances = jnp.clip(keys - queries[:, None], -far, far)
        return table[self._buckets(np.arange(-far, far + 1))].T[:, distances + far]

    @nn.nowrap
    def _buckets(self, offsets: Int[np.ndarray, " offsets"]) -> Int[np.ndarray, " offsets"]:
        """Half of a direction's buckets are exact, and the rest grow logarithmically."""
        count = self.shape.buckets if self.causal else self.shape.buckets // 2
        distances, exact = np.maximum(-offsets, 0) if self.causal else np.abs(offsets), count // 2
        share = np.log2(np.maximum(distances, 1) / exact) / np.log2(self.shape.max_distance / exact)
        coarse = np.minimum(exact + (share * (count - exact)).astype(int), count - 1)
        after = count * (offsets > 0) * (not self.causal)
        return np.where(distances < exact, distances, coarse) + after
