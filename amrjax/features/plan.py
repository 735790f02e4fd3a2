"""Which examples each training step sees: a function of the data, the seed and the step."""

import bisect
import functools
from collections.abc import Sequence

import numpy as np
from jaxtyping import Int

from amrjax.features.buckets import Bucket, Members


class Plan:
    """Each bucket deals full batches from an endless run of shuffles of its members.

    An epoch takes from each bucket as many batches as its members fill, carrying the fraction
    over, and shuffles their order. Any step is found without visiting those before it.
    """

    def __init__(self, buckets: Sequence[Bucket], seed: int) -> None:
        self.buckets, self._seed = buckets, seed
        self._order = functools.lru_cache(2)(self._epoch_order)
        self._shuffle = functools.lru_cache(2 * len(buckets))(self._shuffled_members)

    def __getitem__(self, step: int) -> tuple[Bucket, Members]:
        """The bucket and the examples of a step, counted from 0."""
        enough = range((step + 2) * self.buckets[0].rows)
        epoch = bisect.bisect_right(enough, step, key=lambda e: sum(self._dealt(e))) - 1
        index, batch = self._order(epoch)[step - sum(self._dealt(epoch))].tolist()
        bucket = self.buckets[index]
        places = range(batch * bucket.rows, (batch + 1) * bucket.rows)
        dealt = (divmod(place, len(bucket.members)) for place in places)
        return bucket, np.array([self._shuffle(index, turn)[place] for turn, place in dealt])

    @property
    def steps_per_epoch(self) -> float:
        return sum(len(bucket.members) / bucket.rows for bucket in self.buckets)

    def _dealt(self, epoch: int) -> list[int]:
        """How many batches each bucket has dealt when an epoch starts."""
        return [epoch * len(bucket.members) // bucket.rows for bucket in self.buckets]

    def _epoch_order(self, epoch: int) -> Int[np.ndarray, "steps 2"]:
        ranges = list(map(range, self._dealt(epoch), self._dealt(epoch + 1)))
        indices = np.repeat(np.arange(len(ranges)), list(map(len, ranges)))
        np.random.default_rng((self._seed, 0, epoch)).shuffle(indices)
        batches = list(map(iter, ranges))
        return np.array([(index, next(batches[index])) for index in indices])

    def _shuffled_members(self, index: int, turn: int) -> Members:
        generator = np.random.default_rng((self._seed, 1 + index, turn))
        return generator.permutation(self.buckets[index].members)
