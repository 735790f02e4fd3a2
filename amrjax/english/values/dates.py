"""Finds dates that are written in digits alone."""

import datetime
import re
from collections.abc import Iterator

from amrjax.english.values.context import word_before
from amrjax.english.values.value import DateOrder, Value
from amrjax.english.word_lists import MONTHS

_DATE = re.compile(
    r"""(?<![\w/])(?<!\d[.,])(?<![^\W\d_]-)
    (?P<first>\d{4}|\d\d?) (?P<mark>[-/.\u2010\u2011–]|\ [-/]\ ) (?P<second>\d\d?) (?P=mark)
    (?P<third>\d{4}|\d\d?)
    (?: T(?=\d\d:) | (?![\w%]|[./]\d|-\d+(?![\d/.-])) )""",
    re.VERBOSE,
)
_FIRST_YEAR_OF_1900S = 69  # As in POSIX, 68 is 2068 and 69 is 1969.
_Readings = dict[str, datetime.date]


def find_dates(text: str, order: DateOrder) -> Iterator[Value]:
    """Yields each date. An ambiguous one follows the other dates if they agree, or else `order`."""
    dates = [(match, _readings(match)) for match in _DATE.finditer(text)]
    shown = {next(iter(readings)) for _, readings in dates if len(readings) == 1} - {"year_first"}
    for match, readings in dates:
        if not readings or word_before(text, match.start()).lower() == "version":
            continue
        chosen = next(iter(shown)) if len(shown) == 1 else order
        date = readings.get(chosen) or next(iter(readings.values()))
        is_guess = len(set(readings.values())) > 1 and len(shown) != 1
        has_century = 4 in (len(match["first"]), len(match["third"]))
        in_words = f"{date.day} {MONTHS[date.month - 1].title()} {date.year}"
        warning = f'"{match[0]}" is ambiguous, and was read as {in_words}'
        yield Value(
            match.span(),
            "date",
            ((":day", str(date.day)), (":month", str(date.month)), (":year", str(date.year))),
            "date-entity",
            warnings=(warning,) if is_guess or not has_century else (),
        )


def _readings(match: re.Match[str]) -> _Readings:
    """Returns the days of the calendar that three numbers can mean, by the order of their parts."""
    first, second, third = (int(match[part]) for part in ("first", "second", "third"))
    if len(match["first"]) == 4:
        candidates = {"year_first": (first, second, third)}
    else:
        if len(match["third"]) == 2 and "/" in match["mark"]:  # 3.10.12 is a version.
            third += 1900 if third >= _FIRST_YEAR_OF_1900S else 2000
        candidates = {"day_first": (third, second, first), "month_first": (third, first, second)}
    readings = {}
    for order, (year, month, day) in candidates.items():
        try:
            if 1000 <= year < 3000:
                readings[order] = datetime.date(year, month, day)
        except (ValueError, OverflowError):
            continue
    return readings
