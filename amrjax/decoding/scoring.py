"""Scores given outputs, as search would."""

import math
from collections.abc import Sequence

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from amrjax.config.search import SearchSettings
from amrjax.decoding.batching import NOT_FINITE, map_batches, run_network, shapes_for
from amrjax.decoding.forced import force_decode_all
from amrjax.features.batch import Batch, Features, Lengths
from amrjax.features.buckets import Bucket
from amrjax.features.pieces import PAD
from amrjax.models.network import Network, Params
from amrjax.runtime.errors import AmrjaxError
from amrjax.runtime.precision import matmul_precision

# A whole sentence has as many rows of logits as a beam of about this size has in one step.
_EQUIVALENT_BEAM = 4 * SearchSettings.beam
_LONGEST_AT_ONCE = 512


def log_probabilities(
    network: Network, params: Params, examples: Sequence[Features], min_length: int
) -> list[float]:
    """Returns the log-probability of each example's target.

    All positions are scored at once, unless their logits are too many, or the decoder has the
    paper's feedback, which needs each step's own predictions.
    """
    longest = max((max(Lengths.of(x)) for x in examples), default=0)
    needs_steps = network.settings.has_feedback and not network.settings.aligns_words
    if needs_steps or longest > _LONGEST_AT_ONCE:
        pairs = zip(force_decode_all(network, params, examples, min_length), examples, strict=True)
        return [float(output.log_probs[: len(x["target"])].sum()) for output, x in pairs]

    def run(batch: Batch, _: Bucket) -> Array:
        return run_network(score_batch, network, params=params, batch=batch)[0]

    shapes = shapes_for(network, params, _EQUIVALENT_BEAM, min_length)
    scores = [float(x) for x in map_batches(run, shapes, examples, "scoring")]
    if any(map(math.isnan, scores)):
        raise AmrjaxError(NOT_FINITE)
    return scores


def score_batch(network: Network, params: Params, batch: Batch) -> tuple[Float[Array, " batch"]]:
    """Returns the log-probability of each row's target, with teacher forcing."""
    target = jnp.asarray(batch.target)
    with matmul_precision(network.settings.dtype):
        logits = network.predict(params, batch).logits
    chosen = jnp.take_along_axis(logits, target[..., None], -1)[..., 0]
    return (jnp.sum(chosen - jax.nn.logsumexp(logits, -1), 1, where=target != PAD),)
