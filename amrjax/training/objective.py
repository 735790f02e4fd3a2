"""The training objective (Eq. 17 of Bai et al.): the word loss plus weighted auxiliary terms."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from amrjax.config.extensions import find_extension
from amrjax.config.settings import Settings
from amrjax.features.batch import Batch
from amrjax.features.pieces import PAD
from amrjax.models.interface import Predictions
from amrjax.runtime.errors import AmrjaxError
from amrjax.training.losses import edge_loss, node_loss, word_loss


class DivergedError(AmrjaxError):
    """Raised when the loss or the weights stop being finite."""

    def __init__(self, symptom: str) -> None:
        super().__init__(f"{symptom}; try a lower optimiser.learning_rate, or optimiser.clip_norm")


class LossSums(NamedTuple):
    """Losses summed over target tokens, so that they add up across batches and hosts.

    Attributes:
        total: What training minimises.
        terms: Each term without its weight. `word` is the cross-entropy without label smoothing.
        tokens: The number of target tokens.
    """

    total: Float[Array, ""]
    terms: dict[str, Float[Array, ""]]
    tokens: Float[Array, ""]


class LossTerm(NamedTuple):
    """An auxiliary loss, as a function that sums it over a batch, and its weight."""

    weight: float
    compute: Callable[[Predictions, Batch], Float[Array, ""]]


def auxiliary_terms(settings: Settings) -> dict[str, LossTerm]:
    """Returns the terms that a run adds to the word loss. Each is logged as `NAME_loss`."""
    loss, terms = settings.loss, {}
    if settings.model.node_prediction:
        terms["node"] = LossTerm(
            loss.node_weight, functools.partial(_node_term, loss.node_criterion)
        )
    if settings.model.edge_prediction:
        terms["edge"] = LossTerm(loss.edge_weight, _edge_term)
    if settings.model.aligns_words:
        terms["alignment"] = LossTerm(loss.alignment_weight, _alignment_term)
    for name, keys in settings.extensions.items():
        if name not in (settings.model.graph_encoder, settings.data.dataset):
            arguments = {key: value for key, value in keys.items() if key != "weight"}
            function = functools.partial(find_extension("loss", name), **arguments)
            terms[name] = LossTerm(
                float(keys["weight"]), functools.partial(_user_term, name, function)
            )
    return terms


def compute_losses(predictions: Predictions, batch: Batch, settings: Settings) -> LossSums:
    """Returns the objective and its terms, summed over a batch."""
    batch = jax.tree.map(jnp.asarray, batch)
    target, sums = jnp.asarray(batch.target), {}
    total, sums["word"] = word_loss(predictions.logits, target, settings.loss.label_smoothing)
    for name, term in auxiliary_terms(settings).items():
        sums[name] = term.compute(predictions, batch)
        total += term.weight * sums[name]
    return LossSums(total, sums, _is_token(batch).sum(dtype=jnp.float32))


def _is_token(batch: Batch) -> Bool[Array, "batch target"]:
    return jnp.asarray(batch.target) != PAD


def _node_term(criterion: str, predictions: Predictions, batch: Batch) -> Float[Array, ""]:
    return node_loss(
        predictions.attention, jnp.asarray(batch.alignment), _is_token(batch), criterion
    )


def _edge_term(predictions: Predictions, batch: Batch) -> Float[Array, ""]:
    assert predictions.arcs is not None and predictions.labels is not None
    return edge_loss(
        predictions.arcs, predictions.labels, jnp.asarray(batch.arcs), _is_token(batch)
    )


def _alignment_term(predictions: Predictions, batch: Batch) -> Float[Array, ""]:
    assert predictions.input_alignment is not None
    predicted, gold = predictions.input_alignment[:, 1:], jnp.asarray(batch.alignment)[:, :-1]
    return node_loss(predicted, gold, _is_token(batch)[:, 1:], "cross_entropy")


def _user_term(
    name: str, function: Callable[..., Any], predictions: Predictions, batch: Batch
) -> Float[Array, ""]:
    losses, is_token = jnp.asarray(function(predictions, batch), jnp.float32), _is_token(batch)
    if losses.shape != is_token.shape:
        raise AmrjaxError(
            f"the loss {name!r} must return a value for each target position, in an array of "
            f"shape {is_token.shape}, and not {losses.shape}"
        )
    return losses.sum(where=is_token)
