"""Splits a line into sentences, as character spans of it."""

import itertools
import re

import sentencex

from amrjax.english.word_lists import MONTHS, WEEKDAYS
from amrjax.graphs.example import Span

_LONG = 300  # Characters. Only a longer sentence is split inside its quotations and brackets.
_NEARBY = 40  # Characters on each side of a boundary that can show it to be false.
_BOUNDARY = "¦"
_UNSAFE = re.compile(rf"[\s\ud800-\udfff{_BOUNDARY}]")  # sentencex cannot take a lone surrogate.
_QUOTE_OR_BRACKET = re.compile(r"""["“”„‘«»()\[\]]|(?<!\w)['’]|['’](?!\w)""")
_OPENING_MARKS = "\"“„‘«(['"
_LETTER = re.compile(r"[^\W\d_]")
# sentencex takes these words for abbreviations, such as those of Maine and Illinois.
_NO_ABBREVIATION = re.compile(
    r"\b(?:me|no|ill|art|ore|[Mm]ay|miss|[Ff]ed|OK|ID|Al|Bart|Ida|Ken)(?=\ ?\.\s+[\"“]?[A-Z][a-z ])"
)

# These patterns match the text around a false boundary, which is marked with ¦.
_DAY_OR_ZONE = "|".join([*map(str.title, [*sorted(WEEKDAYS), *MONTHS]), "[A-Z]{1,3}T", "UTC"])
_FALSE_IN_ANY_LANGUAGE = re.compile(
    r"(?:[?!…\"”’»)]|\.\.)\s*¦(?:[-–—]\s)?[a-z]+\b|¦[,;:]|[!-~]¦[a-z\d]"
)
_FALSE_IN_ENGLISH = re.compile(
    rf"""\b(?i:figs?|eqs?|eqn|refs?|tab|sect?|ch|chap|vols?|nos|para|suppl?|ca|est|min|max|tel|ext)
      \ ?\.\s*¦[(\[~$£€]?\ ?[A-Z]?\d
    | \b(?:Ft|Mt|[Aa]pprox|incl|excl|resp|cf|viz)\ ?\.\s*¦
    | \b[apAP]\.\ ?[mM]\ ?\.\s*¦(?:{_DAY_OR_ZONE}|Eastern|Central|Pacific)\b
    | [?!]\ ?["”’']\s*¦(?:I|(?:[A-Z][\w.]*\ )?[A-Z]\w+)\ (?:said|says|asks|[a-z]+ed)\ ?[.,]""",
    re.VERBOSE,
)
_BEFORE_LOWER_CASE = re.compile(r"\S\.\s*¦[a-z]+\b")


def split_sentences(text: str, language: str = "en") -> list[Span]:
    """Returns the spans of a text's sentences, which hold each non-space character exactly once.

    A line break counts as a space. A quotation of several sentences stays with the words that
    report it, unless the whole is long.

    Args:
        text: A line or paragraph, plain or tokenised.
        language: A code such as `de` or `pt-BR`. An unknown language is split as English is.
    """
    language = re.split("[-_]", language.lower())[0]
    plain = _UNSAFE.sub(" ", text)
    if language == "en":
        plain = _NO_ABBREVIATION.sub(lambda word: "x" * len(word[0]), plain)
    starts = []
    for start, end in itertools.pairwise([0, *_boundaries(plain, language), len(text)]):
        starts.append(start)
        if end - start > _LONG:
            inner = _boundaries(plain[start:end], language, is_long=True)
            starts += [start + boundary for boundary in inner]
    spans = []
    for start, end in itertools.pairwise([*starts, len(text)]):
        piece = text[start:end]
        if piece.strip():
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans


def _boundaries(text: str, language: str, is_long: bool = False) -> list[int]:
    """Returns the start of each sentence but the first: those of sentencex, less the false ones.

    A long text is also split within quotations and brackets, and before a word in lower case.
    """
    false_boundaries = [_FALSE_IN_ANY_LANGUAGE]
    if language == "en":
        false_boundaries.append(_FALSE_IN_ENGLISH)
    if not is_long and not text.lstrip()[:1].islower():
        false_boundaries.append(_BEFORE_LOWER_CASE)  # The full stop ends an unknown abbreviation.
    shown = _QUOTE_OR_BRACKET.sub(" ", text) if is_long else text
    # Only the ends are used, so the spans cover the text whatever sentencex returns.
    ends = {found["end_index"] for found in sentencex.get_sentence_boundaries(language, shown)}
    boundaries, start = [], 0
    for end in sorted(end for end in ends if end < len(text)):
        while is_long and end > start and text[end - 1] in _OPENING_MARKS:
            end -= 1  # The mark was shown as a space, but belongs to the next sentence.
        before, after = text[max(start, end - _NEARBY) : end], text[end : end + _NEARBY]
        around = before + _BOUNDARY + after.lstrip()
        has_words = _LETTER.search(text, start, end) and _LETTER.search(text, end)
        if has_words and not any(pattern.search(around) for pattern in false_boundaries):
            boundaries.append(start := end)
    return boundaries
