"""A pointer over the graph's labels, for any decoder.

Each label offers one piece: its first, or its next if the sentence is part of the way through it.
An offered piece takes its logit from the pointer alone. If the output layer could write it too, a
model would learn its few training sentences by heart, and never learn to copy.
"""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from amrjax.models.interface import Memory
from amrjax.models.products import Linear, matmul
from amrjax.models.spelling import Progress, Spellings, by_piece
from amrjax.settings import ModelSettings

_CLUES = 4
_FLOOR = -60.0  # Below the best score. Lower ones would underflow.


class Pointer(nn.Module):
    settings: ModelSettings

    def setup(self) -> None:
        s = self.settings
        self.query, self.key = Linear(s.width, s.dtype), Linear(s.width, s.dtype)
        self.clues = Linear(_CLUES, s.dtype)

    def keys(self, graph: Memory, spellings: Spellings) -> Float[Array, "batch letters width"]:
        """A label's mark is its place in the memory."""
        return self.key(jnp.take_along_axis(graph.states, spellings.marks.mT, 1))

    def __call__(
        self,
        logits: Float[Array, "batch queries pieces"],
        states: Float[Array, "batch queries read"],
        keys: Float[Array, "batch letters width"],
        spellings: Spellings,
        progress: Progress,
    ) -> Float[Array, "batch queries pieces"]:
        s, real, matched = self.settings, spellings.sizes > 0, progress.matched
        clues = jnp.stack([matched == 0, matched > 0, matched > 1, spellings.written(progress)], -1)
        scores = matmul(self.query(states), keys, s.dtype, True) * s.width**-0.5
        scores += jnp.sum(clues * self.clues(states)[:, :, None], -1)
        best = jax.lax.stop_gradient(scores.max(-1, keepdims=True, where=real, initial=_FLOOR))
        weights = real * jnp.exp(jnp.clip(scores - best, _FLOOR, 1))
        mass = by_piece(weights, spellings.offered(progress), logits.shape[-1])
        return jnp.where(mass > 0, jnp.log(jnp.where(mass > 0, mass, 1)) + best, logits)
