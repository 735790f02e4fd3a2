"""Scores given outputs at all positions at once, for a decoder that has no feedback."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from amrjax.config.search import SearchSettings
from amrjax.decoding.batching import map_batches, run_network, shapes_for
from amrjax.features.batch import Batch, Features
from amrjax.features.buckets import Bucket
from amrjax.features.pieces import PAD
from amrjax.models.network import Network, Params
from amrjax.runtime.precision import matmul_precision

# A whole sentence has as many rows of logits as a beam of about this size has in one step.
_EQUIVALENT_BEAM = 4 * SearchSettings.beam


def log_probabilities(
    network: Network, params: Params, examples: Sequence[Features], min_length: int
) -> list[float]:
    """Returns the log-probability of each example's target."""

    def run(batch: Batch, _: Bucket) -> Array:
        return run_network(score_batch, network, params=params, batch=batch)[0]

    shapes = shapes_for(network, params, _EQUIVALENT_BEAM, min_length)
    return [float(x) for x in map_batches(run, shapes, examples, "scoring")]


def score_batch(network: Network, params: Params, batch: Batch) -> tuple[Float[Array, " batch"]]:
    """Returns the log-probability of each row's target, with teacher forcing."""
    target = jnp.asarray(batch.target)
    with matmul_precision(network.settings.dtype):
        logits = network.predict(params, batch).logits
    chosen = jnp.take_along_axis(logits, target[..., None], -1)[..., 0]
    return (jnp.sum(chosen - jax.nn.logsumexp(logits, -1), 1, where=target != PAD),)
