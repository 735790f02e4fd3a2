"""Stores the features of many examples on disk, memory-mapped so that any one is quick to read."""

import array
import bisect
import itertools
import math
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from jaxtyping import Int

from amrjax.features.batch import Features, Lengths
from amrjax.runtime.files import open_atomically


def write_shard(path: Path, examples: Iterable[Features]) -> int:
    """Writes a shard of examples, and returns their number.

    Its `.values` file has all the arrays end to end, and its `.npz` file their shapes and dtypes.
    """
    shapes: dict[str, array.array[int]] = defaultdict(lambda: array.array("i"))
    starts, kinds = array.array("q"), {}
    with open_atomically(path.with_suffix(".values")) as file:
        for features in examples:
            starts.append(file.tell())
            for name, values in sorted(features.items()):
                file.write(values.tobytes())
                shapes[name].extend(values.shape)
                kinds[name] = values.dtype.str
    if starts:
        tables = {
            f"{name} {kinds[name]}": np.reshape(x, (len(starts), -1)) for name, x in shapes.items()
        }
        with open_atomically(path.with_suffix(".npz")) as file:
            np.savez(file, allow_pickle=False, starts=starts, **tables)
    return len(starts)


class _Shard:
    def __init__(self, index: Path) -> None:
        self._values = np.asarray(np.memmap(index.with_suffix(".values"), mode="r"))
        with np.load(index) as tables:
            self.starts = tables["starts"]
            fields = sorted(key.split() for key in tables if key != "starts")
            self.shapes = {name: tables[f"{name} {kind}"] for name, kind in fields}
        self._kinds = {name: np.dtype(kind) for name, kind in fields}

    def __getitem__(self, index: int) -> Features:
        features, start = {}, int(self.starts[index])
        for name, kind in self._kinds.items():
            shape = self.shapes[name][index].tolist()
            features[name] = np.ndarray(shape, kind, self._values, start)
            start += math.prod(shape) * kind.itemsize
        return features

    def lengths(self) -> Int[np.ndarray, "examples lengths"]:
        absent = np.zeros((len(self.starts), 1), np.int32)
        return np.stack([self.shapes.get(name, absent)[:, 0] for name in Lengths._fields], 1)


class FeatureStore:
    """The examples in all the shards of a folder, in the order of the shards' names."""

    def __init__(self, folder: Path) -> None:
        self._shards = [_Shard(index) for index in sorted(folder.glob("*.npz"))]
        self._firsts = [0, *itertools.accumulate(len(shard.starts) for shard in self._shards)]

    def __len__(self) -> int:
        return self._firsts[-1]

    def __getitem__(self, index: int) -> Features:
        shard = bisect.bisect_right(self._firsts, index) - 1
        return self._shards[shard][index - self._firsts[shard]]

    def lengths(self) -> Int[np.ndarray, "examples lengths"]:
        """Returns the lengths of each example's arrays, as rows with the columns of `Lengths`."""
        return np.concatenate([shard.lengths() for shard in self._shards])
