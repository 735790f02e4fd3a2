"""Groups examples of similar size, so that a few batch shapes hold them with little padding."""

import math
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from amrjax.config.training import BatchSettings
from amrjax.features.batch import Lengths

Members = Int[np.ndarray, " members"]
_COSTLY = slice(3)  # The lengths that decide a batch's cost: source, nodes and target.


class Bucket(NamedTuple):
    """The indices of some examples, and the shape of the batches that they share."""

    members: Members
    rows: int
    lengths: Lengths


def make_buckets(
    lengths: Int[np.ndarray, "examples lengths"], settings: BatchSettings
) -> list[Bucket]:
    """Groups examples into at most `settings.buckets` buckets of similar length.

    It starts with one group, and repeatedly splits the group whose split saves the most padding.
    """
    everything = np.arange(len(lengths))
    groups = [(everything, *_best_split(lengths, everything))]
    while len(groups) < settings.buckets:
        best = max(range(len(groups)), key=lambda index: groups[index][1])
        if groups[best][1] <= 0:
            break
        groups += [(half, *_best_split(lengths, half)) for half in groups.pop(best)[2]]
    return [_bucket(np.sort(members), lengths, settings) for members, _, _ in groups]


def _best_split(
    lengths: Int[np.ndarray, "examples lengths"], members: Members
) -> tuple[int, list[Members]]:
    """Finds the split of a group of examples into two that saves the most padding.

    It returns the number of padded positions saved, and the two new groups.
    """
    sizes, count = lengths[members, _COSTLY].astype(np.int64), np.arange(1, len(members))
    whole = len(members) * sizes.max(0).sum()
    best: tuple[int, list[Members]] = (0, [])
    for key in sizes.T if len(members) > 1 else ():
        order = np.lexsort((sizes.sum(1), key))
        before = np.maximum.accumulate(sizes[order]).sum(1)[:-1]
        after = np.maximum.accumulate(sizes[order][::-1]).sum(1)[::-1][1:]
        saved = whole - before * count - after * count[::-1]
        if saved.max() > best[0]:
            best = (int(saved.max()), np.split(members[order], [saved.argmax() + 1]))
    return best


def _bucket(
    members: Members, lengths: Int[np.ndarray, "examples lengths"], settings: BatchSettings
) -> Bucket:
    tile, multiple = settings.length_multiple, settings.rows_multiple
    capacity = Lengths(*(math.ceil(x / tile) * tile for x in lengths[members].max(0).tolist()))
    # Inputs count only where they are far longer than the target, to bound the batch's memory.
    rows = settings.tokens // max(capacity.target, (capacity.source + capacity.nodes) // 3)
    rows = min(rows, settings.max_rows or rows, len(members) + multiple - 1)
    return Bucket(members, max(rows // multiple, 1) * multiple, capacity)
