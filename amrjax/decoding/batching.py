"""Runs a jitted function over inputs of any size, padded into a few batch shapes."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import jax
import numpy as np

from amrjax.features.batch import Batch, Features, Lengths, collate
from amrjax.features.buckets import Bucket
from amrjax.models.network import Params
from amrjax.runtime.forking import require_unforked
from amrjax.runtime.mesh import make_mesh, sharded_by_rows
from amrjax.runtime.progress import progress_bar

T = TypeVar("T")
NOT_FINITE = "the model's scores are not finite numbers, so its weights are probably damaged"
MIN_BATCH_LENGTH = 16
_LARGE = 512
_POSITIONS_PER_DEVICE = 512
_CONCURRENT_BATCHES = 2  # One batch alone leaves a core idle in search's many small operations.


def map_batches(
    program: Callable[[Batch, Bucket], T],
    params: Params,
    inputs: Sequence[Features],
    description: str,
) -> list[T]:
    """Runs `program` on batches of the inputs, and returns one result for each input.

    An input's result is its row of each array that `program` returns.

    The rows of a batch are sharded over the devices that hold `params`. `description` labels the
    progress bar.
    """
    require_unforked()
    devices = jax.tree.leaves(params)[0].devices()

    def run(bucket: Bucket) -> dict[int, T]:
        members = bucket.members.tolist()
        batch = collate([inputs[index] for index in members], bucket.rows, bucket.lengths)
        batch = jax.device_put(batch, sharded_by_rows(make_mesh(devices)))
        arrays = jax.device_get(program(batch, bucket))
        return {x: jax.tree.map(lambda y, n=n: y[n], arrays) for n, x in enumerate(members)}

    results: dict[int, T] = {}
    buckets = _batches([Lengths.of(x) for x in inputs], len(devices))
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


def round_up(size: int, minimum: int) -> int:
    """Rounds a size up to a power of two, or to `minimum` if that is larger.

    A large size is rounded up less, because memory grows with its square.
    """
    return max(minimum, min(1 << (size - 1).bit_length(), math.ceil(size / _LARGE) * _LARGE))


def _batches(sizes: Sequence[Lengths], devices: int) -> Iterator[Bucket]:
    """Groups inputs of similar size into batches, and yields the longest batches first.

    That order keeps one thread from being left with a slow batch at the end.
    """
    groups = defaultdict(list)
    for index in sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True):
        groups[round_up(max(sizes[index][:3]), MIN_BATCH_LENGTH)].append(index)
    for size, members in groups.items():
        max_rows = max(_POSITIONS_PER_DEVICE // size, 1) * devices
        largest = Lengths(*np.max([sizes[index] for index in members], 0).tolist())
        edges, labels = round_up(largest.edges, 2 * size), round_up(largest.labels, size)
        capacity = Lengths(size, size, size, edges, 0, labels)
        for start in range(0, len(members), max_rows):
            chunk = np.array(members[start : start + max_rows])
            yield Bucket(chunk, round_up(math.ceil(len(chunk) / devices), 1) * devices, capacity)
