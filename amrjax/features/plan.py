"""Decides which examples each training step sees, from the data, the seed and the step alone."""

import bisect
import functools
from collections.abc import Sequence

import numpy as np
from jaxtyping import Int

from amrjax.features.buckets import Bucket, Members


class BatchPlan:
    """Maps a training step to the examples in its batch, without replaying earlier steps.

    A bucket is a group of examples of similar length. Each bucket is reshuffled whenever it runs
    out, so every batch is full. An epoch takes from each bucket as many batches as its examples
    fill, carrying the remainder over to the next epoch, and visits those batches in a random order.
    """

    def __init__(self, buckets: Sequence[Bucket], seed: int) -> None:
        self.buckets, self._seed = buckets, seed
        self._order = functools.lru_cache(2)(self._epoch_order)
        self._shuffle = functools.lru_cache(2 * len(buckets))(self._shuffled_members)

    def __getitem__(self, step: int) -> tuple[Bucket, Members]:
        """Returns the length bucket and the example indices of a step's batch. Steps start at 0."""
        epochs = range((step + 2) * self.buckets[0].rows)
        epoch = bisect.bisect_right(epochs, step, key=lambda e: sum(self._batches_before(e))) - 1
        index, batch = self._order(epoch)[step - sum(self._batches_before(epoch))].tolist()
        bucket = self.buckets[index]
        places = range(batch * bucket.rows, (batch + 1) * bucket.rows)
        picks = (divmod(place, len(bucket.members)) for place in places)
        return bucket, np.array([self._shuffle(index, shuffle)[place] for shuffle, place in picks])

    @property
    def steps_per_epoch(self) -> float:
        """The number of steps in which each example is seen once, on average."""
        return sum(len(bucket.members) / bucket.rows for bucket in self.buckets)

    def _batches_before(self, epoch: int) -> list[int]:
        """Returns how many batches each bucket has supplied before an epoch starts."""
        return [epoch * len(bucket.members) // bucket.rows for bucket in self.buckets]

    def _epoch_order(self, epoch: int) -> Int[np.ndarray, "steps 2"]:
        ranges = list(map(range, self._batches_before(epoch), self._batches_before(epoch + 1)))
        indices = np.repeat(np.arange(len(ranges)), list(map(len, ranges)))
        np.random.default_rng((self._seed, 0, epoch)).shuffle(indices)
        batches = list(map(iter, ranges))
        return np.array([(index, next(batches[index])) for index in indices])

    def _shuffled_members(self, index: int, shuffle: int) -> Members:
        generator = np.random.default_rng((self._seed, 1 + index, shuffle))
        return generator.permutation(self.buckets[index].members)
