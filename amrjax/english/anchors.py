"""The parts of a sentence that a parser may point at: its words and its values.

The decoder points by copying an anchor's subwords, and search lets it write no other constant.
Code then writes the constant, so that none is spelled from the network's memory.
"""

import dataclasses
import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from amrjax.english.known_words import KnownWords
from amrjax.english.matching import fold
from amrjax.english.tokens import tokenise
from amrjax.english.values import DateOrder, Value, find_values
from amrjax.english.word_lists import CLOSED_CLASS, MONTHS, PREPOSITIONS, SCALES
from amrjax.graphs.example import Span

UNSPELLED_CONSTANTS = ("imperative", "expressive", "interrogative", "+", "-", "1")
"""The constants that no word spells. The 1 is that of "a year"."""
# Words that stand for a constant in some of their uses.
_READINGS = {
    **{name: str(n) for n, month in enumerate(MONTHS, 1) for name in (month, month[:3], month[:4])},
    **{f"{word}s": str(value) for word, value in SCALES.items()},
    **dict.fromkeys(["twice", "both", "double", "pair", "couple"], "2"),
    **dict.fromkeys(["last", "lastly", "final", "finally"], "-1"),
    "half": "0.5",
    "quarter": "0.25",
    "triple": "3",
    "tens": "10",
    "dozens": "12",
    "noon": "12:00",
    "midday": "12:00",
    "midnight": "0:00",
}
_OFTEN_NO_VALUES = frozenset(["one", "first", "second"])
_PART = re.compile(r"[^-/–—.]+")
_NUMBERED_CODE = re.compile(r"[A-Za-z]+-?([1-9][0-9]*)[A-Z]?")  # As `Ser827`, which is a position.
_MOST_JOINED_PARTS = 4


class Anchor(NamedTuple):
    """Something that the decoder may write as a constant, or as a part of a name.

    Attributes:
        span: Its characters in the sentence.
        label: What the graph gets. For a word that is the word itself, or the name that it implies.
        value: The value that it stands for, if it is not a word.
    """

    span: Span
    label: str
    value: Value | None = None


@dataclasses.dataclass
class Anchors:
    """A sentence with its anchors, each under the text that the decoder writes for it.

    Attributes:
        text: The sentence.
        tokens: Its tokens, in which each value is one token.
        words: The anchors that a name or a string may be made of.
        values: The anchors that may stand alone.
        required: The texts of the values and the likely names, which a whole graph would have.
    """

    text: str
    tokens: list[Span]
    words: dict[str, list[Anchor]]
    values: dict[str, list[Anchor]]
    required: set[str]

    @classmethod
    def of(cls, text: str, known: KnownWords, date_order: DateOrder = "month_first") -> "Anchors":
        """Finds the anchors of a sentence, for a model that knows these words."""
        found, plain = find_values(text, date_order), tokenise(text)
        anchors = cls(text, _with_values_whole(plain, found), defaultdict(list), {}, set())

        def copied(label: str) -> str:
            return " ".join(known.respell(unicodedata.normalize("NFC", label)).split())

        for value in [*found, *readings(text, anchors.tokens)]:
            words = text[slice(*value.span)]
            anchor = Anchor(value.span, value.attributes[0][1], value)
            anchors.values.setdefault(copied(words), []).append(anchor)
            if value in found and is_required(words):
                anchors.required.add(copied(words))
        # An address or a date is whole or absent, so its pieces are not words.
        whole = [x.span for x in found if x.kind in ("url", "email", "phone", "date", "time")]
        outside = [x for x in plain if not any(a < x[1] and x[0] < b for a, b in whole)]
        for anchor in _words(text, outside, known):
            anchors.words[copied(anchor.label).replace(" ", "")].append(anchor)
        names = (text[a:b] for a, b in outside[1:] if looks_like_a_name(text[a:b]))
        anchors.required |= {copied(name).replace(" ", "") for name in names}
        anchors.words = {key: own for key, own in anchors.words.items() if key}
        return anchors


def is_required(words: str) -> bool:
    """Returns whether a value's words are surely a value, unlike those of "no one"."""
    return fold(words) not in _OFTEN_NO_VALUES


def looks_like_a_name(word: str) -> bool:
    """Returns whether a word inside a sentence has a capital, or is in a script without any."""
    is_grammar = fold(word) in CLOSED_CLASS or fold(word) in PREPOSITIONS
    return word[0].isalpha() and not word[0].islower() and not is_grammar


def _with_values_whole(tokens: tuple[Span, ...], values: list[Value]) -> list[Span]:
    """Returns the values' spans, and what is left of the tokens outside them."""
    spans = [value.span for value in values]
    for start, end in tokens:
        for a, b in (x for x in spans[: len(values)] if x[0] < end and start < x[1]):
            spans += [(start, a)] * (start < a)
            start = b
        spans += [(start, end)] * (start < end)
    return sorted(spans)


def readings(text: str, tokens: Iterable[Span]) -> Iterator[Value]:
    """Yields the constants that words such as `June` or `twice` stand for in some of their uses."""
    for start, end in tokens:
        if constant := _READINGS.get(fold(text[start:end]).rstrip(".")):
            yield Value((start, end), "number", ((":quant", constant),))
        elif code := _NUMBERED_CODE.fullmatch(text, start, end):
            yield Value(code.span(1), "number", ((":quant", code[1]),))


def _words(text: str, tokens: list[Span], known: KnownWords) -> Iterator[Anchor]:
    """Yields each token, each run of a compound's parts, and the names that a word implies."""
    for start, end in tokens:
        parts = [part.span() for part in _PART.finditer(text, start, end)]
        runs = itertools.combinations_with_replacement(range(len(parts)), 2)
        spans = [(parts[a][0], parts[b][1]) for a, b in runs if b - a < _MOST_JOINED_PARTS]
        stop = [(start, end + 1)] * (text[end : end + 1] == "." and end + 1 < len(text))
        for span in dict.fromkeys([(start, end), *stop, *spans]):
            yield Anchor(span, word := text[slice(*span)])
            yield from (Anchor(span, name) for name in known.names_implied_by(word))
