"""Reading a given sentence the way search would have written it."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from amrjax.decoding.batching import in_batches
from amrjax.features.batch import Batch, Features, only_inputs
from amrjax.features.pieces import START
from amrjax.models.interface import Cache
from amrjax.models.network import Network, Params


class Forced(NamedTuple):
    """The log-probability of each given piece, and the probabilities predicted with it."""

    log_probs: Float[Array, "*batch target"]
    attention: Float[Array, "*batch target positions"]
    arcs: Float[Array, "*batch target target"] | None
    labels: Float[Array, "*batch target target labels"] | None


@functools.partial(jax.jit, static_argnames="network")
def force(network: Network, params: Params, batch: Batch) -> Forced:
    """A scan of `step` over `batch.target`, with predicted feedback."""
    target = jnp.asarray(batch.target)
    previous, length = jnp.roll(target, 1, 1).at[:, 0].set(START), target.shape[1]
    step, start = network.decoding(params, batch, 1, length)

    def advance(cache: Cache, position: Int[Array, ""]) -> tuple[Cache, Forced]:
        x, cache = step(cache, previous[:, position, None], position)
        given = jnp.take_along_axis(x.log_probs[:, 0], target[:, position, None], 1)
        assert x.attention is not None
        return cache, Forced(given, x.attention, x.arcs, x.labels)

    _, steps = jax.lax.scan(advance, start, jnp.arange(length))
    return jax.tree.map(lambda x: x[:, :, 0].swapaxes(0, 1), steps)


def force_each(network: Network, params: Params, examples: Sequence[Features]) -> list[Forced]:
    """Of examples that have a `target`, as NumPy arrays that keep their padding."""
    inputs = {n: {**only_inputs(x), "target": x["target"]} for n, x in enumerate(examples)}
    found = in_batches(lambda batch, *_: force(network, params, batch), params, inputs)
    return [found[index] for index in inputs]
