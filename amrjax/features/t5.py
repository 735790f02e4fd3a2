"""What a pretrained T5 fixes: its sizes, and its pieces."""

import bisect
import functools
import itertools
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from anyascii import anyascii

from amrjax.features.pieces import NULL, UNKNOWN, Pieces
from amrjax.graphs.tokens import Span

_T5_PAD, _T5_END, _T5_UNKNOWN = range(3)
_CONTROL = (_T5_UNKNOWN, _T5_UNKNOWN, _T5_PAD, _T5_END, _T5_UNKNOWN)
"""T5's rows for our control pieces. Its decoder starts from its padding."""
_SHIFT = NULL - _T5_UNKNOWN


@dataclass(frozen=True)
class T5Shape:
    """`scaled_output` divides the logits by the root of the width, as the first T5 does."""

    width: int
    heads: int
    head_width: int
    feed_forward: int
    layers: int
    decoder_layers: int
    activation: Literal["relu", "gated-gelu"]
    tied_output: bool
    scaled_output: bool
    buckets: int
    max_distance: int
    epsilon: float


class T5Pieces(Pieces):
    """T5's pieces, numbered as ours. It has no bytes, so what it lacks is respelled in ASCII."""

    def __len__(self) -> int:
        return super().__len__() + _SHIFT

    @property
    def rows(self) -> list[int]:
        """For each of our ids, its row in T5's embedding table."""
        return [*_CONTROL, *range(_T5_UNKNOWN + 1, super().__len__())]

    def encode(self, text: str, cuts: Sequence[int] = ()) -> list[int]:
        ids = self._model.encode(self.respell(text))
        return [piece + _SHIFT if piece > _T5_UNKNOWN else UNKNOWN for piece in ids]

    def decode(self, ids: Sequence[int]) -> str:
        return self._model.decode([piece - _SHIFT for piece in ids if piece > NULL])

    def respell(self, text: str) -> str:
        return "".join(self._respelled(text))

    def cover(self, text: str, tokens: Sequence[Span], cuts: Sequence[int] = ()) -> list[range]:
        parts = self._respelled(text)
        moved = [0, *itertools.accumulate(map(len, parts))]
        offsets = self._model.encode_as_offset_mapping("".join(parts))["offsets"]
        ends = [end for _, end in offsets]
        return [
            range(bisect.bisect_right(ends, moved[start]), bisect.bisect_left(ends, moved[end]) + 1)
            if text[start:end].strip()
            else range(0)
            for start, end in tokens
        ]

    def _piece(self, piece: int) -> str:
        return self._model.id_to_piece(piece - _SHIFT)

    def _respelled(self, text: str) -> list[str]:
        """What stands for each character. A letter takes its combining marks with it."""
        parts, letter = list(text), 0
        for index, character in enumerate(text):
            if index and unicodedata.combining(character):
                parts[letter], parts[index] = parts[letter] + character, ""
            else:
                letter = index
        return [part and self._stand_in(part) for part in parts]

    @functools.lru_cache(4_096)  # noqa: B019
    def _stand_in(self, letter: str) -> str:
        if letter.isspace():
            return " "
        if self._knows(letter := unicodedata.normalize("NFC", letter)):
            return letter
        return "".join(x if self._knows(x) else "-" for x in anyascii(letter)) or "-"

    def _knows(self, letter: str) -> bool:
        return self._model.decode(self._model.encode(letter)) == letter


class Backbone(NamedTuple):
    """All of a pretrained model but its weights."""

    pieces: T5Pieces
    shape: T5Shape
