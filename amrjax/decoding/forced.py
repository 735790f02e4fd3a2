"""Reading a given sentence the way search would have written it."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Int

from amrjax.features.batch import Batch
from amrjax.features.pieces import START
from amrjax.models.interface import Cache, Step
from amrjax.models.network import Network, Params


def force(network: Network, params: Params, batch: Batch) -> Step:
    """A scan of `step` over `batch.target`, with predicted feedback.

    The second axis of the result runs over positions, where a single step's runs over the beam.
    """
    target = jnp.asarray(batch.target)
    previous, length = jnp.roll(target, 1, 1).at[:, 0].set(START), target.shape[1]
    step, start = network.decoding(params, batch, 1, length)

    def advance(cache: Cache, position: Int[Array, ""]) -> tuple[Cache, Step]:
        output, cache = step(cache, previous[:, position, None], position)
        return cache, output

    _, steps = jax.lax.scan(advance, start, jnp.arange(length))
    return jax.tree.map(lambda x: x[:, :, 0].swapaxes(0, 1), steps)
