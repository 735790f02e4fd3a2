"""A sentence with gaps, and the text with which a generator fills them."""

import itertools
import re
from collections.abc import Callable
from typing import NamedTuple

from amrjax.graphs.example import Span

_MARKER = re.compile(r"(?<!\S)#(\d+)(?![^\s.,;:!?'])")
_WORD = re.compile(r"[^\s.,;:!?]+")
_CLOSES = re.compile(r"""[\s.,;:!?)\]}%”’…]|'s\b|$""")
_OPENS = re.compile(r"""(?:^|[\s(\[{“‘])$""")


def gap_marker(number: int) -> str:
    """Returns what stands for a gap in the sentence, and before its filling. Gaps count from 1."""
    return f"#{number}"


class Gapped(NamedTuple):
    """A sentence, and the spans of it that are to be written anew, in order. One may be empty."""

    text: str
    gaps: tuple[Span, ...]

    @property
    def context(self) -> tuple[str, ...]:
        """The text before, between and after the gaps."""
        ends = [0, *itertools.chain.from_iterable(self.gaps), len(self.text)]
        return tuple(self.text[a:b] for a, b in zip(ends[::2], ends[1::2], strict=True))

    @property
    def removed(self) -> list[str]:
        """The sentence's own text of each gap."""
        return [self.text[start:end] for start, end in self.gaps]

    def fillings(self, output: str) -> list[str] | None:
        """Splits a generator's `#1 did not sell #2 them`. It is None unless each gap is there."""
        before, *rest = _MARKER.split(output)
        expected = [str(number + 1) for number in range(len(self.gaps))]
        return [x.strip() for x in rest[1::2]] if not before and rest[::2] == expected else None

    def filled(self, fillings: list[str]) -> str:
        """Returns the sentence with these texts in its gaps. Only a space beside one may change."""
        text, *rest = self.context
        for (start, end), filling, after in zip(self.gaps, fillings, rest, strict=True):
            if not filling and start < end and _CLOSES.match(after):
                is_first = not text.strip() or text[-1] in "([{“‘"
                text, after = (text, after.lstrip()) if is_first else (text.rstrip(), after)
            elif filling and _CLOSES.match(filling):
                text = text.rstrip()
            elif filling and start == end:
                filling = " " * (not _OPENS.search(text)) + filling
                filling += " " * (not _CLOSES.match(after))
            text += filling + after
        return text


def restore_characters(
    fillings: list[str], gapped: Gapped, respell: Callable[[str], str]
) -> list[str]:
    """Gives back its own letters to each word of the gaps that the model wrote in ASCII."""
    words = {
        respell(x): x for text in gapped.removed for x in _WORD.findall(text) if respell(x) != x
    }
    apostrophe = "’" if re.search(r"\w’\w", gapped.text) else "'"
    restored = (_WORD.sub(lambda x: words.get(x[0], x[0]), text) for text in fillings)
    return [re.sub(r"(?<=\w)'(?=\w)", apostrophe, text) for text in restored]
