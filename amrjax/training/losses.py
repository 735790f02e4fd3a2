"""The losses of Bai et al. (Eqs. 9, 13 and 17), as sums that add up over batches and hosts."""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from amrjax.errors import AmrjaxError
from amrjax.features.batch import Batch
from amrjax.features.pieces import PAD
from amrjax.features.relations import LOOP_LABEL
from amrjax.models.backparsing import gold_arcs
from amrjax.models.interface import Predictions
from amrjax.settings import LossSettings

_TINY = 1e-9  # Keeps the logarithm of an attention weight finite.


class Diverged(AmrjaxError):
    def __init__(self, sign: str) -> None:
        super().__init__(f"{sign}; try a lower optimiser.learning_rate, or optimiser.clip_norm")


class Sums(NamedTuple):
    """Each over all target tokens, which `tokens` counts.

    `loss` is what training minimises. `word` is the cross-entropy without smoothing.
    """

    loss: Float[Array, ""]
    word: Float[Array, ""]
    node: Float[Array, ""]
    edge: Float[Array, ""]
    tokens: Float[Array, ""]


def losses(predictions: Predictions, batch: Batch, settings: LossSettings) -> Sums:
    target = jnp.asarray(batch.target)
    real, node, edge = target != PAD, jnp.zeros(()), jnp.zeros(())
    smoothed, word = word_loss(predictions.logits, target, settings.label_smoothing)
    if batch.alignment is not None:
        gold = jnp.asarray(batch.alignment)
        node = node_loss(predictions.attention, gold, real, settings.node_criterion)
    if predictions.arcs is not None and predictions.labels is not None:
        edge = edge_loss(predictions.arcs, predictions.labels, jnp.asarray(batch.arcs), real)
    loss = smoothed + settings.node_weight * node + settings.edge_weight * edge
    return Sums(loss, word, node, edge, real.sum(dtype=jnp.float32))


@functools.partial(jax.custom_vjp, nondiff_argnums=(2,))
def word_loss(
    logits: Float[Array, "*positions pieces"], target: Int[Array, "*positions"], smoothing: float
) -> tuple[Float[Array, ""], Float[Array, ""]]:
    """Cross-entropy with label smoothing, and without."""
    return _word_loss_forward(logits, target, smoothing)[0]


def _word_loss_forward(logits: Array, target: Array, smoothing: float) -> tuple[tuple, tuple]:
    normaliser, real = jax.nn.logsumexp(logits, -1), target != PAD
    smoothed = plain = normaliser - jnp.take_along_axis(logits, target[..., None], -1)[..., 0]
    if smoothing:
        smoothed = (1 - smoothing) * plain + smoothing * (normaliser - logits.mean(-1))
    return (smoothed.sum(where=real), plain.sum(where=real)), (logits, normaliser, target)


def _word_loss_backward(smoothing: float, kept: tuple, weights: tuple) -> tuple[Array, None]:
    """Predicted less wanted, in one pass over the logits, where JAX's own rules take several."""
    (logits, normaliser, target), (smoothed, plain), pieces = kept, weights, kept[0].shape[-1]
    predicted = (smoothed + plain) * jnp.exp(logits - normaliser[..., None])
    wanted = ((1 - smoothing) * smoothed + plain) * jax.nn.one_hot(target, pieces)
    return (predicted - wanted - smoothed * smoothing / pieces) * (target != PAD)[..., None], None


word_loss.defvjp(_word_loss_forward, _word_loss_backward)


def node_loss(
    attention: Float[Array, "batch target nodes"],
    gold: Float[Array, "batch target nodes"],
    real: Bool[Array, "batch target"],
    criterion: str,
) -> Float[Array, ""]:
    """Both arguments are already distributions, so neither goes through a softmax."""
    squared = criterion == "squared_error"
    errors = (attention - gold) ** 2 if squared else -gold * jnp.log(attention + _TINY)
    return errors.sum(-1).sum(where=real)


def edge_loss(
    arcs: Float[Array, "batch target target"],
    labels: Float[Array, "batch arcs labels"],
    gold: Int[Array, "batch arcs 3"],
    real: Bool[Array, "batch target"],
) -> Float[Array, ""]:
    """The negative log-likelihood of the gold arcs, self-loops included, and of their labels."""
    counts, _ = gold_arcs(gold, arcs.shape[1], labels.shape[2])
    names = gold[..., 2:]
    of_labels = jnp.take_along_axis(labels, jnp.maximum(names - 1, 0), -1)
    return -(counts * arcs).sum(-1).sum(where=real) - of_labels.sum(where=names != LOOP_LABEL)
