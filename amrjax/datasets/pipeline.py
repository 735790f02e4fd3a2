"""`tf.data` gathers, pads and prefetches the plan's batches, from any step."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import tensorflow as tf

from amrjax.datasets.builder import QUIET
from amrjax.features.batch import Batch, Share
from amrjax.features.plan import Plan
from amrjax.features.store import Store

_AHEAD = 2


def batches(store: Store, plan: Plan, start: int, share: Share) -> Iterator[Batch]:
    """A host's rows of the endless batches from step `start`, counted from 0."""

    def gather(step: int) -> dict[str, Any]:
        bucket, members = plan[int(step)]
        batch = share.collate(store.__getitem__, members, bucket.rows, bucket.lengths)
        return {name: array for name, array in batch._asdict().items() if array is not None}

    def arrays(step: int) -> list[np.ndarray]:
        return list(gather(step).values())

    types = {name: tf.as_dtype(array.dtype) for name, array in gather(start).items()}
    dataset = tf.data.Dataset.counter(start).map(
        lambda step: tuple(tf.numpy_function(arrays, [step], list(types.values()))),
        num_parallel_calls=_AHEAD,
        deterministic=True,
    )
    for values in dataset.with_options(QUIET).as_numpy_iterator():
        yield Batch(**dict(zip(types, values, strict=True)))
