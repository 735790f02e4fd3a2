"""The word, node and edge losses of Bai et al. (Eqs. 9 and 13), each summed over a batch."""

import functools

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from amrjax.features.pieces import PAD
from amrjax.features.relations import LOOP_LABEL
from amrjax.models.backparsing import gold_arcs

_TINY = 1e-9  # Keeps the logarithm of an attention weight finite.


@functools.partial(jax.custom_vjp, nondiff_argnums=(2,))
def word_loss(
    logits: Float[Array, "*positions pieces"], target: Int[Array, "*positions"], smoothing: float
) -> tuple[Float[Array, ""], Float[Array, ""]]:
    """Returns two cross-entropies of the target: one with label smoothing, and one without."""
    return _word_loss_forward(logits, target, smoothing)[0]


def _word_loss_forward(logits: Array, target: Array, smoothing: float) -> tuple[tuple, tuple]:
    normaliser, real = jax.nn.logsumexp(logits, -1), target != PAD
    smoothed = plain = normaliser - jnp.take_along_axis(logits, target[..., None], -1)[..., 0]
    if smoothing:
        smoothed = (1 - smoothing) * plain + smoothing * (normaliser - logits.mean(-1))
    return (smoothed.sum(where=real), plain.sum(where=real)), (logits, normaliser, target)


def _word_loss_backward(smoothing: float, residuals: tuple, weights: tuple) -> tuple[Array, None]:
    """Computes the gradient in one pass over the logits, where JAX's own rules take several."""
    (logits, normaliser, target), (smoothed, plain), pieces = (
        residuals,
        weights,
        residuals[0].shape[-1],
    )
    predicted = (smoothed + plain) * jnp.exp(logits - normaliser[..., None])
    expected = ((1 - smoothing) * smoothed + plain) * jax.nn.one_hot(target, pieces)
    return (predicted - expected - smoothed * smoothing / pieces) * (target != PAD)[..., None], None


word_loss.defvjp(_word_loss_forward, _word_loss_backward)


def node_loss(
    attention: Float[Array, "batch target nodes"],
    gold: Float[Array, "batch target nodes"],
    real: Bool[Array, "batch target"],
    criterion: str,
) -> Float[Array, ""]:
    """Returns the error of the attention against the gold alignment.

    Both are already distributions, so neither goes through a softmax.
    """
    squared = criterion == "squared_error"
    errors = (attention - gold) ** 2 if squared else -gold * jnp.log(attention + _TINY)
    return errors.sum(-1).sum(where=real)


def edge_loss(
    arcs: Float[Array, "batch target target"],
    labels: Float[Array, "batch arcs labels"],
    gold: Int[Array, "batch arcs 3"],
    real: Bool[Array, "batch target"],
) -> Float[Array, ""]:
    """Returns the negative log-likelihood of the gold arcs and of their labels."""
    counts, _ = gold_arcs(gold, arcs.shape[1], labels.shape[2])
    gold_labels = gold[..., 2:]
    of_labels = jnp.take_along_axis(labels, jnp.maximum(gold_labels - 1, 0), -1)
    return -(counts * arcs).sum(-1).sum(where=real) - of_labels.sum(where=gold_labels != LOOP_LABEL)
