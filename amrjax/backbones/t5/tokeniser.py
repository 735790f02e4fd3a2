"""T5's tokeniser, with its ids renumbered to make room for this package's special tokens."""

import bisect
import functools
import itertools
import unicodedata
from collections.abc import Sequence

from anyascii import anyascii

from amrjax.features.pieces import NULL, UNKNOWN, Pieces
from amrjax.graphs.example import Span

_T5_PAD, _T5_END, _T5_UNKNOWN = range(3)
_CONTROL = (_T5_UNKNOWN, _T5_UNKNOWN, _T5_PAD, _T5_END, _T5_UNKNOWN)
"""T5's id for each of our five special tokens. T5's decoder starts from its padding token."""
_SHIFT = NULL - _T5_UNKNOWN


class T5Pieces(Pieces):
    """T5's subword vocabulary.

    T5 has no byte fallback, so characters that it lacks are transliterated into ASCII.
    """

    def __len__(self) -> int:
        return super().__len__() + _SHIFT

    @property
    def embedding_rows(self) -> list[int]:
        """The row of T5's embedding table for each subword id in this package's numbering."""
        return [*_CONTROL, *range(_T5_UNKNOWN + 1, super().__len__())]

    def encode(self, text: str, boundaries: Sequence[int] = ()) -> list[int]:
        ids = self._model.encode(self.respell(text))
        return [piece + _SHIFT if piece > _T5_UNKNOWN else UNKNOWN for piece in ids]

    def decode(self, ids: Sequence[int]) -> str:
        return self._model.decode([piece - _SHIFT for piece in ids if piece > NULL])

    def respell(self, text: str) -> str:
        if text.isascii():  # It has no combining marks.
            return "".join(map(self._transliterate, text))
        return "".join(self._respelled(text))

    def token_positions(
        self, text: str, tokens: Sequence[Span], boundaries: Sequence[int] = ()
    ) -> list[range]:
        parts = self._respelled(text)
        offset_of = [0, *itertools.accumulate(map(len, parts))]
        offsets = self._model.encode_as_offset_mapping("".join(parts))["offsets"]
        ends = [end for _, end in offsets]
        return [
            range(
                bisect.bisect_right(ends, offset_of[start]),
                bisect.bisect_left(ends, offset_of[end]) + 1,
            )
            if text[start:end].strip()
            else range(0)
            for start, end in tokens
        ]

    def _piece(self, piece: int) -> str:
        return self._model.id_to_piece(piece - _SHIFT)

    def _respelled(self, text: str) -> list[str]:
        """Returns each character of the text, transliterated if T5's vocabulary lacks it.

        A combining mark is merged into the letter before it, and leaves an empty string.
        """
        parts, letter = list(text), 0
        for index, character in enumerate(text):
            if index and unicodedata.combining(character):
                parts[letter], parts[index] = parts[letter] + character, ""
            else:
                letter = index
        return [part and self._transliterate(part) for part in parts]

    @functools.lru_cache(4_096)  # noqa: B019
    def _transliterate(self, letter: str) -> str:
        if letter.isspace():
            return " "
        if self._can_spell(letter := unicodedata.normalize("NFC", letter)):
            return letter
        return "".join(x if self._can_spell(x) else "-" for x in anyascii(letter)) or "-"

    def _can_spell(self, letter: str) -> bool:
        return self._model.decode(self._model.encode(letter)) == letter
