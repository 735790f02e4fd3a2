"""Chooses the shapes of inference's batches.

Each shape is a program to compile, which for T5 on a CPU takes as long as searching a hundred
inputs. So a job uses one shape for each padded length, and there are few lengths.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from amrjax.features.batch import Lengths
from amrjax.features.buckets import Bucket
from amrjax.models.network import Network

SHORTEST = 16
_LARGE = 512
_BULK = 256  # This many inputs of one length save more time than their own program costs.
_ONE_BY_ONE = 4  # A job of up to this many inputs a device has batches of one row.
_ROW_COUNTS, _MOST_ROWS = (1, 32, 256), 1_024
_POSITIONS_ON_A_CPU, _USUAL_BEAM = 512, 5
# A CPU multiplies a wide layer's weights efficiently only with about this many hypotheses.
# With a queue it gets half, because rows idle once the queue has run out.
_WIDE, _HYPOTHESES_IF_WIDE, _MOST_ROWS_IF_WIDE = 500, 160, 64
_QUEUE = 8
_SHARE_OF_MEMORY = 0.25  # Two batches run at once, and the estimate of their size is rough.


class Shapes(NamedTuple):
    """The rule for the batch shapes of one network on some devices.

    Attributes:
        network: The network that the batches are for.
        devices: The devices over which each batch's rows are sharded.
        beam: The number of hypotheses in each row.
        min_length: A shorter input is padded to this length, unless there are many like it.
        queue: How many inputs a batch holds for each row that is computed at once.
    """

    network: Network
    devices: Sequence[Any]
    beam: int
    min_length: int
    queue: int = 1

    def for_search(self) -> "Shapes":
        """Returns the rule for beam search, which refills a Transformer's finished rows.

        It does not on several devices, because that would move their caches.
        """
        refills = len(self.devices) == 1 and self.network.settings.decoder != "lstm"
        return self._replace(queue=_QUEUE if refills else 1)

    def batches(self, sizes: Sequence[Lengths], job_size: int = 0) -> Iterator[Bucket]:
        """Groups inputs of similar size into batches, and yields the longest batches first.

        That order keeps one thread from being left with a slow batch at the end. If the inputs are
        part of a job that has run already, `job_size` gives them that job's shapes.
        """
        by_length, groups = defaultdict[int, list[int]](list), defaultdict[int, list[int]](list)
        for index in sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True):
            by_length[round_up(max(sizes[index][:3]), SHORTEST)].append(index)
        for size, members in by_length.items():
            groups[size if len(members) >= _BULK else self.padded(size)] += members
        on_each = math.ceil((job_size or len(sizes)) / len(self.devices))
        on_each = 1 if on_each <= _ONE_BY_ONE else on_each
        for size, members in groups.items():
            choices = self.row_counts(size)
            rows = next((x for x in choices if x >= on_each), choices[-1]) * len(self.devices)
            rows *= self.queue if rows > 1 else 1
            largest = Lengths(*np.max([sizes[index] for index in members], 0).tolist())
            edges, labels = round_up(largest.edges, 2 * size), round_up(largest.labels, size)
            capacity = Lengths(size, size, size, edges, 0, labels)
            for own in np.array_split(members, math.ceil(len(members) / rows)):
                yield Bucket(own, rows, capacity)

    def padded(self, length: int) -> int:
        """Returns the length to which an input is padded, unless there are very many like it."""
        return round_up(max(length, self.min_length), SHORTEST)

    def row_counts(self, size: int) -> list[int]:
        """Returns the numbers of rows on each device that a batch of this length may have."""
        most = self._most_rows(size)
        return [x for x in _ROW_COUNTS if x < most] + [most]

    def at_once(self, rows: int) -> int:
        """Returns how many of a batch's rows are computed at once."""
        return max(rows // self.queue, 1)

    def job_with(self, rows: int) -> int:
        """Returns a number of inputs whose batches have this many rows on each device."""
        return len(self.devices) * (1 if rows == 1 else max(rows, _ONE_BY_ONE + 1))

    def _most_rows(self, size: int) -> int:
        if not (memory := (self.devices[0].memory_stats() or {}).get("bytes_limit")):
            # On a CPU, more hypotheses are no faster, and more rows wait for the longest.
            rows = _POSITIONS_ON_A_CPU * max(_USUAL_BEAM // self.beam, 1) // size
            if self.network.settings.width >= _WIDE:
                rows = min(2 * rows, _HYPOTHESES_IF_WIDE // self.beam, _MOST_ROWS_IF_WIDE)
                rows //= 2 if self.queue > 1 else 1
            return max(rows, 1)
        fitting = int(_SHARE_OF_MEMORY * memory / self._bytes_per_row(size))
        return min(1 << max(fitting, 1).bit_length() - 1, _MOST_ROWS)

    def _bytes_per_row(self, size: int) -> int:
        """Estimates a row's memory: scores of subwords, cached keys and values, and relations."""
        s, longest_output = self.network.settings, 3 * size
        cache = 2 * s.decoder_layers * s.width * longest_output
        pairs = size * size * (s.relation_width + s.heads)
        return 4 * (self.beam * (4 * self.network.sizes.pieces + 2 * cache) + 4 * pairs)


def round_up(size: int, minimum: int) -> int:
    """Rounds a size up to a power of two, or to `minimum` if that is larger.

    A large size is rounded up less, because memory grows with its square.
    """
    return max(minimum, min(1 << (size - 1).bit_length(), math.ceil(size / _LARGE) * _LARGE))
