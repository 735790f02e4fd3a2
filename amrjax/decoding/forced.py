"""Forced decoding: runs the decoder step by step over a given sentence, as search would."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from amrjax.config.search import SearchSettings
from amrjax.decoding.batching import NOT_FINITE, map_batches, run_network, shapes_for
from amrjax.decoding.shapes import SHORTEST
from amrjax.features.batch import Batch, Features, only_inputs
from amrjax.features.buckets import Bucket
from amrjax.features.pieces import PAD, START
from amrjax.models.interface import Cache
from amrjax.models.network import Network, Params
from amrjax.runtime.errors import AmrjaxError
from amrjax.runtime.precision import matmul_precision

_CHUNK = 256  # This bounds memory: a sentence's arc labels grow with the square of its length.


class ForcedOutput(NamedTuple):
    """The result of forced decoding at each position of the given sentence.

    It has the given subword's log-probability, the attention over the input, and any predicted
    distributions over arcs to earlier words and over those arcs' labels.
    """

    log_probs: Float[Array, "*batch target"]
    attention: Float[Array, "*batch target positions"]
    arcs: Float[Array, "*batch target target"] | None
    labels: Float[Array, "*batch target target labels"] | None


def force_decode(network: Network, params: Params, batch: Batch) -> ForcedOutput:
    """Runs the decoder one step at a time over the given sentences in `batch.target`.

    As in beam search, a back-parsing decoder is fed its own predicted nodes and edges, and not the
    gold ones. It stops at the end of the longest sentence, and later positions hold zeros.
    """
    target = jnp.asarray(batch.target)
    previous, length = jnp.roll(target, 1, 1).at[:, 0].set(START), target.shape[1]

    def advance(cache: Cache, position: Int[Array, ""]) -> tuple[Cache, ForcedOutput]:
        x, cache = step(cache, previous[:, position, None], position)
        given = jnp.take_along_axis(x.log_probs[:, 0], target[:, position, None], 1)
        assert x.attention is not None
        return cache, ForcedOutput(given, x.attention, x.arcs, x.labels)

    def record(position: Int[Array, ""], state: tuple[Cache, ForcedOutput]) -> tuple:
        cache, new = advance(state[0], position)
        return cache, jax.tree.map(lambda x, y: x.at[position].set(y), state[1], new)

    with matmul_precision(network.settings.dtype):
        step, start = network.start_decoding(params, batch, 1, length)
        one = jax.eval_shape(advance, start, jnp.array(0))[1]
        empty = jax.tree.map(lambda x: jnp.zeros((length, *x.shape), x.dtype), one)
        _, steps = jax.lax.fori_loop(0, (target != PAD).sum(1).max(), record, (start, empty))
    return jax.tree.map(lambda x: x[:, :, 0].swapaxes(0, 1), steps)


def force_decode_all(
    network: Network, params: Params, examples: Sequence[Features], min_length: int = SHORTEST
) -> Iterator[ForcedOutput]:
    """Force-decodes each example's target. The results are NumPy arrays, with some padding."""

    def run(batch: Batch, _: Bucket) -> ForcedOutput:
        arrays = run_network(force_decode, network, params=params, batch=batch)
        log_probs, attention, *of_arcs = jax.device_get(arrays)
        length = (np.asarray(batch.target) != PAD).sum(1).max()
        arcs, labels = jax.tree.map(lambda x: x[:, :length, :length].copy(), of_arcs)
        return ForcedOutput(log_probs[:, :length], attention[:, :length], arcs, labels)

    # It is batched as a beam is, because each row's arc labels take as much memory.
    shapes = shapes_for(network, params, SearchSettings.beam, min_length)
    for start in range(0, len(examples), _CHUNK):
        chunk = [
            {**only_inputs(x), "target": x["target"]} for x in examples[start : start + _CHUNK]
        ]
        for output in map_batches(run, shapes, chunk, "scoring"):
            if np.isnan(output.log_probs).any():
                raise AmrjaxError(NOT_FINITE)
            yield output
