"""`tf.data` gathers, pads and prefetches the plan's batches, from any step."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import tensorflow as tf

from amrjax.features.batch import Batch, collate
from amrjax.features.plan import Plan
from amrjax.features.store import Store

_AHEAD = 4


def batches(store: Store, plan: Plan, start: int) -> Iterator[Batch]:
    """The endless batches from step `start`, counted from 0."""

    def gather(step: int) -> dict[str, Any]:
        bucket, members = plan[int(step)]
        batch = collate([store[index] for index in members], bucket.rows, bucket.lengths)
        return {name: array for name, array in batch._asdict().items() if array is not None}

    def arrays(step: int) -> list[np.ndarray]:
        return list(gather(step).values())

    types = {name: tf.as_dtype(array.dtype) for name, array in gather(start).items()}
    dataset = (
        tf.data.Dataset.counter(start)
        .map(lambda step: tuple(tf.numpy_function(arrays, [step], list(types.values()))))
        .prefetch(_AHEAD)
    )
    for values in dataset.as_numpy_iterator():
        yield Batch(**dict(zip(types, values, strict=True)))
