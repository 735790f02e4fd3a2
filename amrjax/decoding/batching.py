"""Runs a jitted function over inputs of any size, padded into a few batch shapes."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import jax

from amrjax.decoding.shapes import Shapes
from amrjax.features.batch import Batch, Features, Lengths, collate
from amrjax.features.buckets import Bucket
from amrjax.models.network import Network, Params
from amrjax.runtime.allocator import release_free_memory
from amrjax.runtime.forking import require_unforked
from amrjax.runtime.mesh import make_mesh, sharded_by_rows
from amrjax.runtime.programs import run_compiled
from amrjax.runtime.progress import progress_bar

T = TypeVar("T")
NOT_FINITE = "the model's scores are not finite numbers, so its weights are probably damaged"
_CONCURRENT_BATCHES = 2  # One batch alone leaves a core idle in search's many small operations.


def shapes_for(network: Network, params: Params, beam: int, min_length: int) -> Shapes:
    """Returns the rule for batch shapes on the devices that hold `params`."""
    return Shapes(network, [*jax.tree.leaves(params)[0].devices()], beam, min_length)


def run_network(
    function: Callable[..., tuple],
    network: Network,
    sizes: Mapping[str, int] | None = None,
    **arguments: Any,
) -> tuple:
    """Compiles and runs a function of a network, of any `sizes`, and of arrays.

    The traced program is kept on disk, unless a user's encoder could change it between runs.
    """
    static = {"network": network, **(sizes or {})}
    return run_compiled(function, static, store=network.user_encoder is None, **arguments)


def map_batches(
    program: Callable[[Batch, Bucket], T],
    shapes: Shapes,
    inputs: Sequence[Features],
    description: str,
    job_size: int = 0,
) -> list[T]:
    """Runs `program` on batches of the inputs, and returns one result for each input.

    An input's result is its row of each array that `program` returns.

    `description` labels the progress bar. `job_size` is as in `Shapes.batches`.
    """
    require_unforked()
    devices = shapes.devices

    def run(bucket: Bucket) -> dict[int, T]:
        members = bucket.members.tolist()
        batch = collate([inputs[index] for index in members], bucket.rows, bucket.lengths)
        batch = jax.device_put(batch, sharded_by_rows(make_mesh(devices)))
        arrays = jax.device_get(program(batch, bucket))
        release_free_memory()
        return {x: jax.tree.map(lambda y, n=n: y[n], arrays) for n, x in enumerate(members)}

    results: dict[int, T] = {}
    buckets = shapes.batches([Lengths.of(x) for x in inputs], job_size)
    # Programs over several devices run one at a time, or they could wait for each other's devices.
    threads = _CONCURRENT_BATCHES if len(devices) == 1 else 1
    with (
        progress_bar(description, len(inputs), "inputs") as bar,
        ThreadPoolExecutor(threads) as pool,
    ):
        for rows in pool.map(run, buckets):
            results |= rows
            bar.update(len(rows))
    return [results[index] for index in range(len(inputs))]
