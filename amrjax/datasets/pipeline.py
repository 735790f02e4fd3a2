"""The `tf.data` pipeline, which gathers, pads and prefetches training batches."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import tensorflow as tf

from amrjax.datasets.builder import NO_TUNING
from amrjax.features.batch import Batch, HostShard
from amrjax.features.plan import BatchPlan
from amrjax.features.store import FeatureStore

_PREFETCHED_BATCHES = 2


def batches(store: FeatureStore, plan: BatchPlan, start: int, shard: HostShard) -> Iterator[Batch]:
    """Yields this host's rows of every batch from step `start` on. Steps count from 0."""

    def gather(step: int) -> dict[str, Any]:
        bucket, members = plan[int(step)]
        batch = shard.collate(store.__getitem__, members, bucket.rows, bucket.lengths)
        return {name: array for name, array in batch._asdict().items() if array is not None}

    def arrays(step: int) -> list[np.ndarray]:
        return list(gather(step).values())

    types = {name: tf.as_dtype(array.dtype) for name, array in gather(start).items()}
    dataset = tf.data.Dataset.counter(start).map(
        lambda step: tuple(tf.numpy_function(arrays, [step], list(types.values()))),
        num_parallel_calls=_PREFETCHED_BATCHES,
        deterministic=True,
    )
    for values in dataset.with_options(NO_TUNING).as_numpy_iterator():
        yield Batch(**dict(zip(types, values, strict=True)))
