"""Reads the values of a sentence back, with the unit or the month that stands beside each."""

import re
from collections.abc import Mapping

from amrjax.english.anchoring import canonical
from amrjax.english.anchors import readings
from amrjax.english.tokens import tokenise
from amrjax.english.values import Value, find_values
from amrjax.english.values.units import begins_with_another_unit, has_unit, unit_name
from amrjax.english.word_lists import MONTHS
from amrjax.graphs.example import gap_between

_SHARES_A_UNIT = re.compile(r"(?i)\W*(?:(?:to|and|or|by|x|±|versus|vs\.?)\W*)?(?:an? )?")
_WORDS_BEFORE_A_UNIT = 4  # As in "three more long years".


def _name_pattern(name: str) -> str:
    """Returns a pattern for a month or a weekday, in full or cut short."""
    return rf"\b(?:{'|'.join(re.escape(name[:n].title()) for n in (len(name), 5, 4, 3))})s?\b"


_MONTH = re.compile("|".join(map(_name_pattern, MONTHS)))


class StatedValues:
    """The values of a sentence.

    Attributes:
        text: The sentence.
        values: Its numbers, amounts, dates, times and addresses, in order.
    """

    def __init__(self, text: str) -> None:
        self.text, self.values, self._tokens = text, find_values(text), tokenise(text)
        self._with_words = [*self.values, *readings(text, self._tokens)]

    def mentions(self, constant: str) -> list[Value]:
        """Returns the places that state a constant, be it in a word such as `twice`."""
        wanted = comparable(constant)
        return [x for x in self._with_words if any(canonical(y) == wanted for _, y in x.attributes)]

    def tokens_of(self, constant: str) -> list[set[int]]:
        """Returns the tokens of each place that states a constant, or that spells it."""
        spans = [x.span for x in self.mentions(constant)]
        spans += [x for x in self._tokens if self.text[slice(*x)] == constant]
        numbered = [*enumerate(self._tokens)]
        return [{n for n, (a, b) in numbered if a < end and start < b} for start, end in spans]

    def names(self, unit: str) -> bool:
        """Returns whether a unit is anywhere in the sentence, as a word, a symbol or a sign."""
        has_symbol = any(has_unit(x, unit, follows_number=True) for x in self.text.split())
        has_sign = any(x.unit == unit_name(unit) for x in self.values)
        return has_symbol or has_sign or has_unit(self.text, unit)

    def has_with_unit(self, number: str, unit: str, is_money: bool) -> bool:
        """Returns whether a number has this unit.

        The unit may stand elsewhere, as in "from 45 hours to 40", unless the number has another.
        """

        def has_it(mention: Value) -> bool:
            if mention.unit:
                return is_money and mention.unit == unit_name(unit)
            if begins_with_another_unit(after := self._after(mention), unit):
                return False
            return has_unit(after, unit, follows_number=True) or has_unit(self.text, unit)

        return any(map(has_it, self.mentions(number)))

    def has_date(self, parts: Mapping[str, str]) -> bool:
        """Returns whether the sentence has each part of a date, and the day beside its month."""
        numbers = {role: x.lstrip("0") for role, x in parts.items() if x.isdecimal()}
        if not all(self._has_name(x) for role, x in parts.items() if role not in numbers):
            return False
        if any({*numbers.items()} <= {*x.attributes} for x in self.values if x.kind == "date"):
            return True
        month = int(numbers.get(":month") or 0)
        name = MONTHS[month - 1] if 0 < month <= len(MONTHS) else ""
        days = self.mentions(numbers.get(":day", ""))
        if name and ":day" in numbers and not any(self._nearest_month(x) == name[:3] for x in days):
            return False
        others = (x for role, x in numbers.items() if not (name and role == ":month"))
        return (not name or self._has_name(name)) and all(map(self.mentions, others))

    def _has_name(self, name: str) -> bool:
        return bool(re.search(_name_pattern(name), self.text) or name in self.text.split())

    def _nearest_month(self, day: Value) -> str:
        months = (x for x in _MONTH.finditer(self.text) if x.span() != day.span)
        nearest = min(months, key=lambda x: gap_between(x.span(), day.span), default=None)
        return nearest[0][:3].lower() if nearest else ""

    def _after(self, mention: Value) -> str:
        """Returns the few words after a number or, in `5, 10 or 20 km`, after the last number."""
        end, limit = mention.span[1], len(self.text)
        numbers = (x for x in self.values if x.kind != "ordinal")  # As `second` is a unit too.
        for later in (x for x in numbers if x.span[0] >= mention.span[1]):
            if not _SHARES_A_UNIT.fullmatch(self.text, end, later.span[0]):
                limit = later.span[0]
                break
            end = later.span[1]
        return " ".join(self.text[end:limit].split()[: _WORDS_BEFORE_A_UNIT + 1])


def comparable(label: str) -> object:
    """Extends `canonical` to `1,200`, `+5`, and fractions, which are read back as decimals."""
    if (fraction := re.fullmatch(r"([0-9]{1,2})/([0-9]{1,4})", label)) and int(fraction[2]):
        return next((canonical(x.attributes[0][1]) for x in find_values(label)), label)
    return canonical(
        re.sub(r"^\+(?=\d)|(?<=\d),(?=\d{3}\b)", "", re.sub(r"^24(?=:00)", "0", label))
    )
