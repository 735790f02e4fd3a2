"""Words a graph's numbers, dates, times, amounts and addresses as a careful writer would.

The generator reads these words in place of the constants, and only has to place them.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Literal, NamedTuple

from amrjax.english.spelling import spell_constant
from amrjax.english.values.units import unit_in_words
from amrjax.english.word_lists import NUMBERS
from amrjax.graphs.content import NUMBER
from amrjax.graphs.graph import Graph

DECIMAL = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")
CLOCK = re.compile(r"([01]?[0-9]|2[0-4]):([0-5][0-9])(?::([0-5][0-9]))?")
ISO_DATE = re.compile(r"([0-9]{4})-([01][0-9])-([0-3][0-9])")
ADDRESSES = ("url-entity", "email-address-entity", "phone-number-entity")
_FRACTION = re.compile(r"[0-9]+/[0-9]+")
_WITH_COMMAS = re.compile(r"[-+]?[0-9]{1,3}(,[0-9]{3})*(\.[0-9]+)?")
_SIGNS = {"dollar": "$", "euro": "€", "pound": "£"}
_LARGE = {"trillion": 10**12, "billion": 10**9, "million": 10**6}
_CARDINALS, _ORDINALS = list(NUMBERS)[:10], list(NUMBERS)[20:30]
_DATE_ROLES = (":weekday", ":day", ":month", ":year")

Kind = Literal["number", "date", "time", "percentage", "measure", "address", "code"]


class Worded(NamedTuple):
    """One value of a graph, in words.

    Attributes:
        kind: What it is. A `measure` is a number with a unit or a currency. A `code`, such as
            `02134` or `3.10.2`, is no amount, and must be written exactly.
        entity: The node under which its parts are written.
        parts: Each of its nodes with that node's words, in the order of the text.
    """

    kind: Kind
    entity: int
    parts: tuple[tuple[int, str], ...]

    @property
    def text(self) -> str:
        """The value as a sentence has it, such as `£40` or `17 September 2031`."""
        return re.sub(r"^(-?[$€£]) ", r"\1", " ".join(words for _, words in self.parts))


def word_values(graph: Graph) -> list[Worded]:
    """Returns all the values of a graph. The parts of a name are not values."""
    branches, parents = graph.branches(), [edge.child for edge in graph.edges]
    values: list[Worded] = []
    for entity, own in enumerate(branches):
        if not own or graph.nodes[entity] == "name":
            continue
        leaves = {role: x for role, x in reversed(own) if not branches[x] and parents.count(x) == 1}
        whole = _date(graph, entity, leaves) or _measure(graph, entity, leaves)
        taken = {node for node, _ in whole.parts} if whole else set()
        values += [whole] if whole else []
        values += _constants(graph, entity, [x for x in own if x[1] not in taken])
    return values


def number_in_digits(label: str) -> str:
    """Returns a number as in `25,000`, `2.5 million` or `8,160.45`, with no digit lost."""
    if not DECIMAL.fullmatch(label) or re.match(r"-?0[0-9]", label):
        return label
    number = Decimal(label)
    for name, unit in _LARGE.items():
        if "." not in label and unit <= abs(number) < 1_000 * unit and number % (unit // 100) == 0:
            return f"{(number / unit).normalize():f} {name}"
    return f"{number:,f}"


def clock_of(graph: Graph, node: int) -> str:
    """Returns a constant such as `8:00` on the 24-hour clock, if its date has a `:dayperiod`."""
    entity = next(x.parent for x in graph.edges if x.child == node)
    periods = [graph.nodes[x] for role, x in graph.branches()[entity] if role == ":dayperiod"]
    hour, _, rest = graph.nodes[node].partition(":")
    if not periods or not 0 < int(hour) <= 12:
        return graph.nodes[node]
    is_small_hour = periods[0] in ("night", "morning") and int(hour) % 12 < 6
    is_late = periods[0] in ("afternoon", "evening", "night") and not is_small_hour
    return (
        f"{int(hour) % 12 + 12 * is_late}:{rest}" if is_late or is_small_hour else f"{hour}:{rest}"
    )


def _date(graph: Graph, entity: int, leaves: dict[str, int]) -> Worded | None:
    if graph.nodes[entity] != "date-entity":
        return None
    given = (x for x in _DATE_ROLES if x in leaves and graph.nodes[leaves[x]] != "amr-unknown")
    words = {role: graph.nodes[leaves[role]] for role in given}
    if ":weekday" in words:
        words[":weekday"] = words[":weekday"].capitalize()
    if ":month" in words:
        words[":month"] = spell_constant(words[":month"], ":month")
    if re.fullmatch(r"[0-9]{1,2}", words.get(":day", "")):
        day = int(words[":day"])
        words[":day"] = str(day) if ":month" in words else _with_ordinal_ending(day)
    parts = tuple((leaves[role], text) for role, text in words.items())
    return Worded("date", entity, parts) if parts else None


def _measure(graph: Graph, entity: int, leaves: dict[str, int]) -> Worded | None:
    number, unit = leaves.get(":quant"), leaves.get(":unit", leaves.get(":scale"))
    if number not in graph.literals or unit is None or not DECIMAL.fullmatch(graph.nodes[number]):
        return None
    label, concept = graph.nodes[number], graph.word(unit)
    if graph.nodes[entity] == "monetary-quantity":
        label += "0" * bool(re.search(r"\.\d$", label))
        if sign := _SIGNS.get(concept):
            sign, digits = "-" * (label[0] == "-") + sign, number_in_digits(label.lstrip("-"))
            return Worded("measure", entity, ((unit, sign), (number, digits)))
    is_time = graph.nodes[entity] == "temporal-quantity"
    amount = _count(label) if is_time else number_in_digits(label)
    is_plural = label != "1" and (":unit" in leaves or concept in ("celsius", "fahrenheit"))
    return Worded("measure", entity, ((number, amount), (unit, unit_in_words(concept, is_plural))))


def _constants(graph: Graph, entity: int, branches: list[tuple[str, int]]) -> Iterator[Worded]:
    concept = graph.nodes[entity]
    for role, node in (x for x in branches if x[1] in graph.literals):
        label = graph.nodes[node]
        if concept in ADDRESSES and role == ":value":
            yield Worded("address", entity, ((node, label),))
        elif role == ":time" and (clock := CLOCK.fullmatch(label) and clock_of(graph, node)):
            yield Worded("time", entity, ((node, _time(clock)),))
        elif role == ":time" and ISO_DATE.fullmatch(label):
            yield Worded("time", entity, ((node, label),))
        elif DECIMAL.fullmatch(label) and (concept, role) == ("percentage-entity", ":value"):
            yield Worded("percentage", entity, ((node, f"{number_in_digits(label)}%"),))
        elif NUMBER.fullmatch(label) and role != ":wiki" and _is_a_code(label, role):
            yield Worded("code", entity, ((node, label),))
        elif NUMBER.fullmatch(label) and role != ":wiki":
            yield Worded("number", entity, ((node, _number(label, concept, role)),))


def _is_a_code(label: str, role: str) -> bool:
    if not any(x.fullmatch(label) for x in (DECIMAL, _FRACTION, _WITH_COMMAS)):
        return True
    return role in (":value", ":mod") and bool(re.match(r"0\d|\d+\.\d+0$", label))


def _number(label: str, concept: str, role: str) -> str:
    is_rank = (concept, role) == ("ordinal-entity", ":value") or role in (":century", ":quarter")
    if is_rank and label == "-1":
        return "last"
    if is_rank and re.fullmatch(r"-[2-9]", label):
        return f"{_ORDINALS[-int(label)]} to last"
    if is_rank and label.isdecimal():
        return _ORDINALS[int(label)] if int(label) < 10 else _with_ordinal_ending(int(label))
    if role == ":decade":
        return f"{label}s"
    if role in (":quant", ":frequency") and not concept.endswith("-quantity"):
        return _count(label)
    # Elsewhere four digits may be a year, and any number may be a label, as in `room 12040`.
    is_amount = role == ":quant" or (role.startswith((":op", ":ARG")) and len(label) > 4)
    is_amount |= concept == "value-interval"
    return number_in_digits(label) if is_amount else label


def _count(label: str) -> str:
    return _CARDINALS[int(label)] if len(label) == 1 else number_in_digits(label)


def _with_ordinal_ending(number: int) -> str:
    last = 0 if number % 100 in (11, 12, 13) else number % 10
    return f"{number}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(last, 'th') }"


def _time(label: str) -> str:
    """Words a time. `9:00` gets no `a.m.`, since a parser writes it for "nine o'clock" too."""
    clock = CLOCK.fullmatch(label)
    assert clock
    hour, minutes, seconds = int(clock[1]), clock[2], clock[3]
    if seconds not in (None, "00"):
        return clock[0]
    if minutes == "00" and hour % 12 == 0:
        return "noon" if hour == 12 else "midnight"
    if hour % 24 and hour <= 12 and not clock[1].startswith("0"):
        return f"{hour}:{minutes}"
    time = f"{(hour - 1) % 12 + 1}:{minutes}".removesuffix(":00")
    return f"{time} {'a.m.' if hour % 24 < 12 else 'p.m.'}"
