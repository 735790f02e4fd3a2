"""The subwords that search scores for an input, which are a fifth to a half of T5's.

They are those that training often wrote, and those of the input's own words in their many forms.
"""

import bisect
import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from jaxtyping import Int

from amrjax.features.pieces import Pieces

_FEWEST_USES = 3
_LONGEST_ENDING, _SHORTEST_STEM = 3, 4  # In letters.
_ENDINGS = ("", "s", "e", "ed", "ing", "ly")
_FOR_A_SUBWORD, _LEAST_ROOM = 4, 128


def common_subwords(outputs: Iterable[str], pieces: Pieces) -> tuple[int, ...]:
    """Returns the ids that are scored for every input, given the training data's outputs.

    They include the special tokens and every single character, so they can spell any word.
    """
    uses = Counter(piece for text in outputs for piece in pieces.encode(text))
    texts = enumerate(pieces.texts)
    return tuple(n for n, x in texts if uses[n] >= _FEWEST_USES or len(x.lstrip("▁")) <= 1)


def room_for_own(length: int) -> int:
    """Returns the room for the own subwords of an input of this length. Required ones add to it."""
    return max(_FOR_A_SUBWORD * length, _LEAST_ROOM)


class Shortlist:
    """Chooses the subwords that an input needs besides the `common` ones."""

    def __init__(self, pieces: Pieces, common: Sequence[int]) -> None:
        self.common, self._is_common = np.array(common, np.int32), frozenset(common).__contains__
        self._pieces, texts = pieces, enumerate(pieces.texts)
        self._by_text = sorted((x.lstrip("▁").lower(), n) for n, x in texts)
        self._inflections = functools.lru_cache(50_000)(self._inflected)

    def own(self, inputs: Sequence[int], required: Iterable[int] = ()) -> Int[np.ndarray, " own"]:
        """Returns the further ids that an input needs, given its own and those of constraints."""
        subwords = [x for x in inputs if x < len(self._pieces)]
        words = re.findall(r"[^\W\d_]+", self._pieces.decode(subwords).lower())
        needed = self._rare([*required, *subwords])
        useful = itertools.chain(needed, *map(self._inflections, words), *map(self._alike, words))
        return np.array(self._rare(useful)[: max(room_for_own(len(inputs)), len(needed))], np.int32)

    def _rare(self, ids: Iterable[int]) -> list[int]:
        return [*dict.fromkeys(itertools.filterfalse(self._is_common, ids))]

    def _inflected(self, word: str) -> list[int]:
        return self._pieces.encode(" ".join([word.capitalize(), *(word + x for x in _ENDINGS)]))

    def _alike(self, word: str) -> list[int]:
        """Returns the subwords that differ from a word only in its ending."""
        if len(word) < _SHORTEST_STEM:
            return []
        stem = word[: max(len(word) - _LONGEST_ENDING, _SHORTEST_STEM)]
        first, last = (bisect.bisect(self._by_text, (x, 0)) for x in (stem, stem + "\uffff"))
        longest = len(word) + _LONGEST_ENDING + 1
        return [n for text, n in self._by_text[first:last] if len(text) <= longest]
