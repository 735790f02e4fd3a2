"""Finds times of day, and writes them on the 24-hour clock."""

import re
from collections.abc import Iterator

from amrjax.english.values.context import word_after, word_before
from amrjax.english.values.value import Value
from amrjax.english.word_lists import CLOSED_CLASS, DAYS, MONTHS, NUMBERS, PREPOSITIONS, WEEKDAYS

_HOURS = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_MINUTES = r"ten|fifteen|(?:twenty|thirty|forty|fifty)(?:[- ]five)?"
# The first line passes over sums, decimals and the offsets of time zones.
_CLOCK = re.compile(
    rf"""(?<![\w:$£€+])(?<!\d[.,])(?<!UTC-)(?<!GMT-)(?!(?<=:\d\d:\d\d-)\d\d:\d\d(?!:))
    (?ai: (?P<offset>half|(?:a\ )?quarter|five|ten|twenty(?:[- ]five)?)\ (?P<past>past)\s
        | (?P<before>(?:a\ )?quarter)\ to\s )?
    (?: (?P<hour>\d\d?)(?:(?P<mark>[:.]|\ :\ )(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?)?
        (?!\d|[:.,]\d|\s?%)
      | (?ai:(?P<hour_word>{_HOURS})(?:[- ](?P<minute_words>{_MINUTES}))?)\b )
    (?P<oclock>\s?[oO]\ ?'\ ?[cC]lock)?
    (?: \s?(?P<half>[ap]\.\ ?m\b\.?|[AP]\.\ ?M\b\.?|[ap]m|[AP]M|noon|midnight) | Z | h )?
    (?!\w)""",
    re.VERBOSE,
)
_PART_OF_DAY = re.compile(
    r"\s(?:(?:in\sthe|this|that|at|last|tomorrow|yesterday|(?:on\s)?\w+day)\s)?"
    r"(morning|afternoon|evening|night|tonight)\b"
)
_ZONE = re.compile(r"\s?(?:UTC|GMT|[A-Z]{1,2}[SDE]T|[ECP]T|hrs|local time)\b")
_RANGE = re.compile(r"\s?[-–]\s?|\s(?:to|and|or|until|till)\s")
_NO_CLOCK_BEFORE = re.compile(
    r"\b(?:(?:ratios?|odds|scores?|scale|verses?)\b(?:(?!\b(?:at|by|until)\b)[a-z ])*"
    r"|(?:won|lost|scored|diluted|in|of) )$",
    re.IGNORECASE,
)
_NO_CLOCK_AFTER = frozenset("ratio scale odds score dilution win victory defeat lead".split())
_MAY_PRECEDE = CLOSED_CLASS | PREPOSITIONS | WEEKDAYS | DAYS | {"until", "till", "since", *MONTHS}
_NOON = 12 * 60


def find_times(text: str) -> Iterator[Value]:
    """Yields each time of day. The start of a range such as `9-11pm` takes its half of the day."""
    later: tuple[re.Match[str], int] | None = None  # The next time in the text, with its minutes.
    for clock in reversed(list(_CLOCK.finditer(text))):
        minutes, half = _minutes(clock), _half_of_day(clock)
        end = later if later and _opens_range(clock, later[0]) else None
        later = None
        if minutes > 24 * 60 or not (end or _is_time(clock)):
            continue
        if minutes >= _NOON + 60:
            if half == "am" and clock["half"] and minutes < 24 * 60:  # There is no `15 am`.
                continue
        elif half:
            minutes = minutes % _NOON + (_NOON if half == "pm" else 0)
        elif end and _half_of_day(end[0]):  # The shorter of the two possible ranges is meant.
            minutes = (end[1] - ((end[1] - minutes) % _NOON or _NOON)) % (2 * _NOON)
        later = (clock, minutes)
        time = f"{minutes // 60}:{minutes % 60:02}"
        if clock["second"]:
            time += f":{int(clock['second']):02}"
        yield Value(clock.span(), "time", ((":time", time),), "date-entity")


def _minutes(clock: re.Match[str]) -> int:
    """Returns the minutes after 0:00 that the clock shows, whatever the half of the day."""
    hour = int(clock["hour"] or NUMBERS[clock["hour_word"].lower()])
    words = re.findall(r"\w+", f"{clock['offset'] or ''} {clock['minute_words'] or ''}".lower())
    minute = sum({"half": 30, "quarter": 15}.get(word) or NUMBERS.get(word, 0) for word in words)
    if clock["before"]:
        hour, minute = (hour - 1 if hour > 1 else 12), 45
    return 60 * hour + minute + int(clock["minute"] or 0)


def _half_of_day(clock: re.Match[str]) -> str:
    """Returns `am` or `pm` if the time or the words after it say which, or else ""."""
    if half := (clock["half"] or "").lower():
        return "am" if half[0] in "am" else "pm"
    if part := _PART_OF_DAY.match(clock.string, clock.end()):
        is_small_hour = "night" in part[1] and _minutes(clock) % _NOON < 5 * 60
        return "am" if part[1] == "morning" or is_small_hour else "pm"
    return ""


def _is_time(clock: re.Match[str]) -> bool:
    """Tells a time from a number, score, ratio, duration or verse of the same shape."""
    text, (start, end) = clock.string, clock.span()
    if clock["half"] or clock["oclock"] or clock["past"] or clock["before"]:
        return True
    before, after = word_before(text, start), word_after(text, end)
    if not clock["minute"] or clock["mark"] == ".":
        has_zone = clock["minute"] and _ZONE.match(text, end)
        return bool(has_zone or (before.lower() == "at" and _half_of_day(clock)))
    if re.fullmatch(r"0\d", clock["hour"]) or clock["minute"] == "00":
        return True
    if _ZONE.match(text, end) or _half_of_day(clock):
        return True
    if after in _NO_CLOCK_AFTER or _NO_CLOCK_BEFORE.search(text, max(0, start - 60), start):
        return False
    return not before.istitle() or before.lower() in _MAY_PRECEDE  # Not `John 3:16`.


def _opens_range(clock: re.Match[str], end: re.Match[str]) -> bool:
    """Tells whether a possible time is the start of a range that ends at the time `end`."""
    text = clock.string
    link = _RANGE.fullmatch(text, clock.end(), end.start())
    if not link:
        return False
    if clock["minute"] or _is_time(clock):
        return True
    before = word_before(text, clock.start()).lower()
    if before in MONTHS or not (end["half"] or end["oclock"]) or _minutes(clock) > _NOON:
        return False
    return "and" not in link[0] or before in ("between", "at")
