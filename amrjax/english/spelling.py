"""Spells a graph's labels as English writes them, which is also how T5 needs fewest subwords."""

import re

from amrjax.english.word_lists import MONTHS

_ROUND_NUMBER = re.compile(r"[1-9]\d{2,12}00")
_LARGE_UNITS = {"trillion": 10**12, "billion": 10**9, "million": 10**6}


def spell_concept(word: str, role: str | None) -> str:
    """Returns a concept without its hyphens, and with a capital if English gives it one."""
    if word == "i" or role == ":weekday":
        return word.capitalize()
    return re.sub(r"(?<=[a-z])-(?=[a-z])", " ", word)


def spell_constant(word: str, role: str | None) -> str:
    """Returns a month by its name, and a large round number as in `25,000` or `2.5 million`."""
    if role == ":month" and re.fullmatch(r"0?[1-9]|1[012]", word):
        return MONTHS[int(word) - 1].capitalize()
    if role != ":quant" or not _ROUND_NUMBER.fullmatch(word):
        return word
    for name, unit in _LARGE_UNITS.items():
        if int(word) >= unit and int(word) % (unit // 1_000) == 0:
            return f"{int(word) / unit:g} {name}"
    return f"{int(word):,}"
