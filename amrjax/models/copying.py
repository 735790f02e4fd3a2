"""A copy mechanism (pointer) that lets any decoder copy node labels from the graph.

At each step, each node label offers one subword to copy. That is the label's next subword if the
output ends partway through the label, and otherwise its first. An offered subword takes its logit
from the pointer alone. If the output layer could write it too, a model would memorise a small
corpus and never learn to copy.
"""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from amrjax.models.architecture import Architecture
from amrjax.models.interface import Memory
from amrjax.models.label_pieces import LabelPieces, LabelState, sum_by_piece
from amrjax.models.ops.matmul import Linear, matmul

_LABEL_FEATURES = 4
_LOWEST_SCORE = -60.0  # Relative to the best score. The exponential of a lower one underflows.


class Pointer(nn.Module):
    """The copy mechanism, which scores each node label as a candidate for copying.

    A score depends on attention to the label's node, and on how much of the label has been output.
    """

    settings: Architecture

    def setup(self) -> None:
        s = self.settings
        self.query, self.key = Linear(s.width, s.dtype), Linear(s.width, s.dtype)
        self.clues = Linear(_LABEL_FEATURES, s.dtype)  # It weighs the features of a label.

    def keys(self, graph: Memory, labels: LabelPieces) -> Float[Array, "batch label_pieces width"]:
        """Returns an attention key for each copyable node label, from its node's encoder state."""
        return self.key(jnp.take_along_axis(graph.states, labels.values.mT, 1))

    def __call__(
        self,
        logits: Float[Array, "batch queries pieces"],
        states: Float[Array, "batch queries state"],
        keys: Float[Array, "batch label_pieces width"],
        labels: LabelPieces,
        written: LabelState,
    ) -> Float[Array, "batch queries pieces"]:
        """Returns the logits, with copy scores replacing those of the subwords that can be copied.

        A subword can be copied if it would begin or continue a node label.
        """
        s, is_label, matched = self.settings, labels.lengths > 0, written.matched
        features = [matched == 0, matched > 0, matched > 1, labels.is_written(written)]
        scores = matmul(self.query(states), keys, s.dtype, True) * s.width**-0.5
        scores += jnp.sum(jnp.stack(features, -1) * self.clues(states)[:, :, None], -1)
        best = scores.max(-1, keepdims=True, where=is_label, initial=_LOWEST_SCORE)
        best = jax.lax.stop_gradient(best)
        weights = is_label * jnp.exp(jnp.clip(scores - best, _LOWEST_SCORE, 1))
        mass = sum_by_piece(weights, labels.next_ids(written), logits.shape[-1])
        return jnp.where(mass > 0, jnp.log(jnp.where(mass > 0, mass, 1)) + best, logits)
