"""The features of many examples on disk, mapped into memory so that any one is a slice away."""

import array
import contextlib
import json
import math
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from jaxtyping import Int

from amrjax.features.batch import Features, Lengths

_INDEX = "fields.json"


def write_store(folder: Path, examples: Iterable[Features]) -> int:
    """For each field, all its values end to end and a table of their shapes. Returns the count."""
    shapes: dict[str, array.array[int]] = defaultdict(lambda: array.array("i"))
    files, fields, count = {}, {}, 0
    with contextlib.ExitStack() as stack:
        for features in examples:
            count += 1
            for name, values in features.items():
                if name not in files:
                    files[name] = stack.enter_context((folder / f"{name}.values").open("wb"))
                    fields[name] = (values.dtype.str, values.ndim)
                files[name].write(values.tobytes())
                shapes[name].extend(values.shape)
        for file in files.values():
            file.write(bytes(8))  # An empty file cannot be mapped.
    for name, (_, rank) in fields.items():
        np.save(folder / f"{name}.shapes.npy", np.reshape(shapes[name], (-1, rank)))
    (folder / _INDEX).write_text(json.dumps({name: kind for name, (kind, _) in fields.items()}))
    return count


class Store:
    """What `write_store` wrote."""

    def __init__(self, folder: Path) -> None:
        self._values, self._shapes, self._ends = {}, {}, {}
        for name, kind in json.loads((folder / _INDEX).read_text()).items():
            self._values[name] = np.asarray(np.memmap(folder / f"{name}.values", kind, "r"))
            self._shapes[name] = np.load(folder / f"{name}.shapes.npy")
            self._ends[name] = self._shapes[name].prod(1, dtype=np.int64).cumsum()

    def __len__(self) -> int:
        return len(self._shapes["target"])

    def __getitem__(self, index: int) -> Features:
        features = {}
        for name, values in self._values.items():
            shape, end = self._shapes[name][index].tolist(), self._ends[name][index]
            features[name] = values[end - math.prod(shape) : end].reshape(shape)
        return features

    def lengths(self) -> Int[np.ndarray, "examples 5"]:
        """Each example's `Lengths`."""
        absent = np.zeros((len(self), 1), np.int32)
        return np.stack([self._shapes.get(name, absent)[:, 0] for name in Lengths._fields], 1)
