"""Runs a compiled program over inputs of any sizes, in batches of a few shapes."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import jax
import numpy as np

from amrjax.devices.mesh import by_rows, make_mesh
from amrjax.features.batch import Batch, Features, Lengths, collate
from amrjax.features.buckets import Bucket
from amrjax.models.network import Params

T = TypeVar("T")
SHORTEST = 16
_POSITIONS = 512  # Input positions a batch, on each device.
_AT_ONCE = 2  # Batches. One alone leaves a core idle in each of search's many small operations.


def in_batches(
    program: Callable[[Batch, Bucket, Callable[[Any], Any]], T],
    params: Params,
    inputs: Mapping[int, Features],
) -> dict[int, T]:
    """Each input's row of the arrays that `program` returns. The devices of `params` share rows.

    `program` gets a batch, its bucket, and a function that puts other arrays beside the batch.
    """
    devices = jax.tree.leaves(params)[0].devices()

    def place(arrays: Any) -> Any:
        return jax.device_put(arrays, by_rows(make_mesh(devices)))

    def run(chunk: Bucket) -> dict[int, T]:
        members = chunk.members.tolist()
        batch = collate([inputs[index] for index in members], chunk.rows, chunk.lengths)
        found = jax.device_get(program(place(batch), chunk, place))
        return {x: jax.tree.map(lambda y, n=n: y[n], found) for n, x in enumerate(members)}

    results: dict[int, T] = {}
    chunks = _chunks({index: Lengths.of(x) for index, x in inputs.items()}, len(devices))
    # Programs over several devices go one by one, or they could wait for each other's devices.
    with ThreadPoolExecutor(_AT_ONCE if len(devices) == 1 else 1) as pool:
        for found in pool.map(run, chunks):
            results |= found
    return results


def round_up(size: int, least: int) -> int:
    """To a power of two."""
    return max(least, 1 << (size - 1).bit_length())


def _chunks(sizes: Mapping[int, Lengths], devices: int) -> Iterator[Bucket]:
    """The longest come first, so that no thread is left with a long one at the end."""
    groups = defaultdict(list)
    for index in sorted(sizes, key=sizes.__getitem__, reverse=True):
        groups[round_up(max(sizes[index][:3]), SHORTEST)].append(index)
    for size, members in groups.items():
        most = max(_POSITIONS // size, 1) * devices
        largest = Lengths(*np.max([sizes[index] for index in members], 0).tolist())
        edges, spellings = round_up(largest.edges, 2 * size), round_up(largest.spellings, size)
        capacity = Lengths(size, size, size, edges, 0, spellings)
        for start in range(0, len(members), most):
            chunk = np.array(members[start : start + most])
            yield Bucket(chunk, round_up(math.ceil(len(chunk) / devices), 1) * devices, capacity)
