"""Runs the readers of each kind of value over a sentence."""

import functools
from collections.abc import Callable, Iterable

from amrjax.english.values import addresses
from amrjax.english.values.amounts import find_amounts
from amrjax.english.values.dates import find_dates
from amrjax.english.values.times import find_times
from amrjax.english.values.value import DateOrder, Value

_THIN_SPACES = "\u00a0\u2007\u2009\u200a"
_HYPHENS = "\u2010\u2011\u2012\u2212"
# Each character is replaced by one character, so that spans hold for the sentence too.
_PLAIN = str.maketrans(
    dict.fromkeys(_THIN_SPACES, "\u202f")
    | dict.fromkeys(_HYPHENS, "-")
    | {"’": "'", "⁄": "/", "％": "%", "＄": "$", "￡": "£", "￥": "¥"}
)
_TAKEN = "\ufffc"


def find_values(sentence: str, date_order: DateOrder = "month_first") -> list[Value]:
    """Returns the values of an English sentence, in order and never overlapping.

    Args:
        sentence: Plain or tokenised text.
        date_order: How to read a date such as 03/04/2031, if no other date in the sentence tells.
    """
    if date_order not in ("day_first", "month_first"):
        raise ValueError(f"date_order must be day_first or month_first, not {date_order!r}")
    values: list[Value] = []

    def take(find: Callable[[str], Iterable[Value]], text: str) -> str:
        """Adds what a reader finds, and returns the text with that hidden from later readers."""
        characters = list(text)
        for value in find(text):
            start, end = value.span
            characters[start:end] = _TAKEN * (end - start)
            values.append(value)
        return "".join(characters)

    text = take(addresses.find_urls, sentence)
    text = take(addresses.find_emails, text)
    text = take(functools.partial(find_dates, order=date_order), text)
    text = take(addresses.find_phones, text)
    text = take(addresses.find_announced_phones, text)
    text = take(find_times, text.translate(_PLAIN))  # The addresses were taken as written.
    values += find_amounts(text)
    return sorted(values, key=lambda value: value.span)
