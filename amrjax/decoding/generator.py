"""From features to sentences: groups inputs into a few shapes, searches, and restores the order."""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import Array, Int

from amrjax.decoding.beam import Growth, Hypotheses, beam_search
from amrjax.devices.mesh import by_rows, make_mesh
from amrjax.features.batch import Batch, Features, Lengths, collate
from amrjax.features.buckets import Bucket
from amrjax.features.pieces import END, Pieces
from amrjax.models.network import Network, Params
from amrjax.settings import SearchSettings

_INPUTS = ("source", "nodes", "relations", "edges")
_SHORTEST = 16
_POSITIONS = 512  # Input positions a batch, on each device.
_AT_ONCE = 2  # Batches. One alone leaves a core idle in each of search's many small operations.
Limit = Callable[[Lengths, SearchSettings], int]


class Sentence(NamedTuple):
    """`cut` says that the length limit ended it."""

    text: str
    score: float
    cut: bool


def length_limit(lengths: Lengths, settings: SearchSettings) -> int:
    """The most pieces to write, with the end token: by the source sentence, or else the graph."""
    return int(settings.length_ratio * (lengths.source or lengths.nodes)) + settings.length_margin


def generate(
    network: Network,
    params: Params,
    pieces: Pieces,
    inputs: Sequence[Features],
    settings: SearchSettings,
    limit_of: Limit = length_limit,
) -> list[list[Sentence]]:
    """For each input, its sentences from best to worst. The devices of `params` share the work.

    `limit_of` may end sentences sooner than `length_limit` does.
    """
    inputs = [{name: x for name, x in features.items() if name in _INPUTS} for features in inputs]
    sizes, devices = [Lengths.of(x) for x in inputs], jax.tree.leaves(params)[0].devices()

    def run(chunk: Bucket) -> dict[int, list[Sentence]]:
        members, rows, capacity = chunk
        batch = collate([inputs[index] for index in members], rows, capacity)
        limits = np.zeros(rows, np.int32)
        limits[: len(members)] = [limit_of(sizes[index], settings) for index in members]
        placed = jax.device_put((batch, limits), by_rows(make_mesh(devices)))
        found = search(network, params, *placed, length_limit(capacity, settings), settings)
        return {
            index: [
                _sentence(ids.tolist(), float(score), limit, pieces)
                for ids, score in zip(*row, strict=True)
                if score > -math.inf
            ]
            for index, limit, *row in zip(members, limits, *jax.device_get(found), strict=False)
        }

    # An empty source sentence is its end token alone, and its translation is empty.
    results = {i: [Sentence("", 0.0, False)] for i, size in enumerate(sizes) if size.source == 1}
    chunks = _chunks({i: size for i, size in enumerate(sizes) if i not in results}, len(devices))
    # Searches over several devices go one by one, or they could wait for each other's devices.
    with ThreadPoolExecutor(_AT_ONCE if len(devices) == 1 else 1) as pool:
        for found in pool.map(run, chunks):
            results |= found
    return [results[index] for index in range(len(inputs))]


def _chunks(sizes: Mapping[int, Lengths], devices: int) -> Iterator[Bucket]:
    """The longest come first, so that no thread is left with a long one at the end."""
    groups = defaultdict(list)
    for index in sorted(sizes, key=sizes.__getitem__, reverse=True):
        groups[_round_up(max(sizes[index].source, sizes[index].nodes), _SHORTEST)].append(index)
    for size, members in groups.items():
        most = max(_POSITIONS // size, 1) * devices
        edges = _round_up(max(sizes[index].edges for index in members), 2 * size)
        capacity = Lengths(source=size, nodes=size, target=0, edges=edges, arcs=0)
        for start in range(0, len(members), most):
            chunk = np.array(members[start : start + most])
            yield Bucket(chunk, _round_up(math.ceil(len(chunk) / devices), 1) * devices, capacity)


@functools.partial(jax.jit, static_argnames=("network", "length", "settings"))
def search(
    network: Network,
    params: Params,
    batch: Batch,
    limits: Int[Array, " batch"],
    length: int,
    settings: SearchSettings,
) -> Hypotheses:
    """A Transformer's step costs more the larger its cache, and few sentences near their limit."""
    decoding = functools.partial(network.decoding, params, batch, settings.beam)
    if network.settings.decoder == "lstm" or length < 2 * _SHORTEST:
        return beam_search(*decoding(length), limits, length, settings)
    growth = Growth(length // 2, jax.eval_shape(lambda: decoding(length)[1]))
    return beam_search(*decoding(growth.position), limits, length, settings, growth)


def _round_up(size: int, least: int) -> int:
    return max(least, 1 << (size - 1).bit_length())


def _sentence(ids: list[int], score: float, limit: int, pieces: Pieces) -> Sentence:
    written = list(itertools.takewhile(lambda piece: piece != END, ids))
    # Byte pieces can spell a line break, which would shift every later line of the output.
    text = " ".join(pieces.decode(written).replace("\0", "").splitlines()).strip()
    return Sentence(text, score, bool(len(written) + 1 == limit))
