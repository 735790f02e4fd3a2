"""Reads one number, in digits or words, with its fraction and its scale words."""

import re
from dataclasses import replace
from fractions import Fraction

from amrjax.english.values.context import word_after, word_before
from amrjax.english.values.digits import Numeral, read_digits
from amrjax.english.word_lists import NUMBERS, SCALES

_WORDS = {word: n for word, n in NUMBERS.items() if word not in ("once", "twice", "both", "dozen")}
_ORDINALS = {word: n for word, n in _WORDS.items() if word.endswith(("st", "nd", "rd", "th"))}
_CARDINALS = {word: n for word, n in _WORDS.items() if word not in _ORDINALS}
_SCALES = SCALES | {"dozen": 12, "lakh": 10**5, "crore": 10**7, "quadrillion": 10**15}
_ORDINAL_SCALES = {f"{word}th": scale for word, scale in SCALES.items()}
_DENOMINATORS = {word: n for word, n in (_ORDINALS | _ORDINAL_SCALES).items() if n > 2}
_DENOMINATORS |= {"half": 2, "quarter": 4}

FIRST_WORDS = frozenset({*_WORDS, *_SCALES, *_ORDINAL_SCALES, "a", "an", "half", "quarter"})
"""The words that a number can start with."""

_WORD = re.compile(r"(?P<link>\s-\s|\s@-@\s|-|\s{0,2})(?P<word>[^\W\d_]+)(?!\w)")
_HYPHENATED = re.compile(r"-[^\W\d_]")
_AND = re.compile(r"(?:\s|-|\s-\s)and(?:\s-\s|\s|-)", re.IGNORECASE)
_REMAINDER = re.compile(r"(?P<comma>\s?,)?[\s-](?:(?P<and>and)[\s-])?", re.IGNORECASE)
_OF_A = re.compile(r"(?:[\s-]of)?[\s-]an?\b", re.IGNORECASE)
_COUNTS_PERIODS = frozenset("first last past next previous final".split())
_NO_LIMIT = 10**18


def read_numeral(text: str, start: int) -> Numeral | None:
    """Returns the longest number that starts at `start`, or None if none does."""
    numeral = _read(text, start, _NO_LIMIT, joins_and=True)
    is_between = numeral and word_before(text, start).lower() == "between"
    if numeral and is_between and word_after(text, numeral.end).lower() != "and":
        return _read(text, start, _NO_LIMIT, joins_and=False)  # The `and` belongs to `between`.
    return numeral


def _word(text: str, position: int) -> tuple[str, int]:
    """Returns the next word in lower case and its end, passing over one space or hyphen."""
    match = _WORD.match(text, position)
    return (match["word"].lower(), match.end()) if match else ("", position)


def _starts_compound(text: str, start: int, end: int) -> bool:
    """Tells whether words lean on the next one, as `five` does in `twenty five-star hotels`."""
    return (
        text[start].isspace()
        and bool(_HYPHENATED.match(text, end))
        and _word(text, end)[0] not in _SCALES
    )


def _read(text: str, start: int, limit: int, joins_and: bool) -> Numeral | None:
    """Reads a number whose scale words are all below `limit`."""
    numeral = _coefficient(text, start, is_first=limit == _NO_LIMIT)
    in_digits = bool(numeral and not text[start].isalpha())
    largest = 1
    while numeral and not numeral.is_ordinal:
        of_a = _OF_A.match(text, numeral.end) if 0 < numeral.amount < 1 else None
        word, end = _word(text, of_a.end() if of_a else numeral.end)  # `Half a million`.
        word = word.removesuffix("s") if in_digits else word
        scale = _SCALES.get(word) or _ORDINAL_SCALES.get(word, 0)
        if not largest < scale < limit:
            break
        numeral, largest = numeral.times(scale, end), scale
        if word in _ORDINAL_SCALES:
            return replace(numeral, is_ordinal=True)
        if part := _and_a_fraction(text, end):
            numeral = replace(numeral, amount=numeral.amount + part.amount * scale, end=part.end)
        elif rest := _remainder(text, numeral, in_digits, joins_and):
            numeral = Numeral(rest.end, numeral.amount + rest.amount, is_ordinal=rest.is_ordinal)
    return numeral


def _remainder(text: str, head: Numeral, in_digits: bool, joins_and: bool) -> Numeral | None:
    """Reads what follows a scale word in the same number, such as `and six` after `two hundred`."""
    link = _REMAINDER.match(text, head.end)
    if not link or head.scale < 100 or (link["and"] and (in_digits or not joins_and)):
        return None
    rest = _read(text, link.end(), head.scale, joins_and)
    if not rest or rest.amount.denominator > 1 or not 0 < rest.amount < head.scale:
        return None
    if text[link.end()].isalpha() == in_digits:
        return None
    if (in_digits and rest.scale == 1) or (link["comma"] and (in_digits or rest.amount < 100)):
        return None
    if not link["and"] and _starts_compound(text, head.end, rest.end):
        return None
    # In `two thousand and three million`, the three has its own scale. Only hundreds take another.
    following = _SCALES.get(_word(text, rest.end)[0], 0)
    return None if following and (head.scale > 100 or following <= 100) else rest


def _coefficient(text: str, start: int, is_first: bool) -> Numeral | None:
    """Reads what can stand before a scale word: digits, a fraction, or a number below 100."""
    numeral = read_digits(text, start)
    if not numeral:
        if is_first and (fraction := _fraction(text, start)):
            return fraction
        word, end = _word(text, start)
        if is_first and (word in _SCALES or word in _ORDINAL_SCALES):
            return Numeral(start, Fraction(1))
        if is_first and word == "a":
            return Numeral(end, Fraction(1)) if _word(text, end)[0] in _SCALES else None
        numeral = _below_hundred(text, start)
        if numeral and is_first and not numeral.is_ordinal:
            numeral = _year(text, numeral) or _decimal(text, numeral) or numeral
    if numeral and not numeral.is_ordinal and (part := _and_a_fraction(text, numeral.end)):
        return Numeral(part.end, numeral.amount + part.amount)
    return numeral


def _below_hundred(text: str, start: int) -> Numeral | None:
    """Reads a cardinal or an ordinal below 100, in words."""
    word, end = _word(text, start)
    if word not in _WORDS:
        return None
    unit, unit_end = _word(text, end)
    if _CARDINALS.get(word, 0) >= 20 and 0 < _WORDS.get(unit, 0) < 10:
        is_duration = unit == "second" and word_before(text, start).lower() in ("a", "an")
        if not is_duration and not _starts_compound(text, end, unit_end):
            amount = Fraction(_WORDS[word] + _WORDS[unit])
            return Numeral(unit_end, amount, is_ordinal=unit in _ORDINALS)
    return Numeral(end, Fraction(_WORDS[word]), is_ordinal=word in _ORDINALS)


def _year(text: str, century: Numeral) -> Numeral | None:
    """Reads the rest of a year such as `nineteen eighty-four`."""
    if century.amount not in (18, 19, 20) or not word_after(text, century.end):
        return None
    rest = _below_hundred(text, century.end)
    if not rest or rest.is_ordinal or rest.amount < 10 or _HYPHENATED.match(text, rest.end):
        return None
    return Numeral(rest.end, 100 * century.amount + rest.amount)


def _decimal(text: str, whole: Numeral) -> Numeral | None:
    """Reads the rest of a decimal such as `three point one four`."""
    word, end = _word(text, whole.end)
    digits = ""
    while word == "point" and len(digits) < 20:
        digit, digit_end = _word(text, end)
        if _CARDINALS.get(digit, 10) > 9:
            break
        digits, end = digits + str(_CARDINALS[digit]), digit_end
    return Numeral(end, whole.amount + Fraction(f"0.{digits}")) if digits else None


def _and_a_fraction(text: str, position: int) -> Numeral | None:
    """Reads the end of a mixed number, such as `and a half`."""
    link = _AND.match(text, position)
    part = _fraction(text, link.end(), is_expected=True) if link else None
    if link and part and word_after(text, part.end) in ("of", "the", "a", "an"):
        # `The top ten and a third of the rest` has two numbers, unlike `two and a half of them`.
        return part if text[link.end() : part.end] == "a half" else None
    return part


def _fraction(text: str, start: int, is_expected: bool = False) -> Numeral | None:
    """Reads a fraction in words, unless it is more likely an ordinal or a count of quarters."""
    first, first_end = _word(text, start)
    if first in ("half", "quarter"):
        following = _word(text, first_end)[0]
        is_amount = following in _SCALES or (first == "half" and following in ("a", "an"))
        is_period = word_before(text, start).lower() in {"second", *_COUNTS_PERIODS}
        if (is_amount and not is_period) or (is_expected and first == "half" and not is_amount):
            return Numeral(first_end, Fraction(1, _DENOMINATORS[first]))
        return None
    numerator = 1 if first in ("a", "an") else _CARDINALS.get(first, 0)
    word, end = _word(text, first_end)
    is_plural = word.endswith("s")
    denominator = _DENOMINATORS.get(word.removesuffix("s"), 0)
    if not 0 < numerator < denominator or (is_plural and numerator == 1):
        return None
    following = _word(text, end)[0]
    before = word_before(text, start).lower()
    is_part = is_expected or following == "of" or following in _SCALES
    if first in ("a", "an"):  # Not `a third man`.
        is_clear = is_part or before == "by" or (word == "half" and not following)
    elif word == "quarters":
        is_clear = (is_part or "-" in text[start:end]) and before not in _COUNTS_PERIODS
    elif word in _ORDINAL_SCALES:  # Not `the one hundredth visitor`.
        is_clear = following == "of" and numerator == 1
    else:
        is_clear = is_plural or numerator == 1 or (numerator < 10 and "-" in text[start:end])
    if not is_clear or (not is_expected and _starts_compound(text, first_end, end)):
        return None
    return Numeral(end, Fraction(numerator, denominator))
