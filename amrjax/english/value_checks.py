"""Compares the values of a sentence with those of its graph."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from amrjax.english.anchoring import canonical
from amrjax.english.anchors import is_required
from amrjax.english.matching import fold
from amrjax.english.omissions import whole_word_pattern
from amrjax.english.stated_values import StatedValues, comparable
from amrjax.english.value_words import CLOCK, ISO_DATE, Worded, clock_of, word_values
from amrjax.english.values.units import has_unit, unit_in_words, unit_name
from amrjax.english.word_lists import MONTHS, WEEKDAYS
from amrjax.graphs.graph import Graph

_LATE_HOUR_WITH_A_HALF = re.compile(r"(?i)(?<![\d:])(?:1[3-9]|2\d)(?::\d\d)? ?[ap]\.?m\b")
_MONTH_OR_WEEKDAY = re.compile(rf"(?<=\w )(?:{'|'.join([*MONTHS, *WEEKDAYS]).title()})\b")
_RATE = re.compile(r"\d ?[^\W\d]+(?: per |/)(second|minute|hour|day|week|month|year|h|s)\b")
_WORDS_FOR = {  # These stand for a number, without being read as values.
    "0": re.compile(r"(?i)\b(no|none|not|nothing|nil|without|never)\b|n't"),
    "first": re.compile(r"(?i)\b(first|firstly|initial|initially|maiden|debut)\b"),
    "last": re.compile(r"(?i)\b(last|final|latest|latter)"),
}
_NO_UNIT = re.compile(r"amr-.*|.*-of|.*-entity(-91)?")
_PERCENT = re.compile(r"(?i)%|per[ -]?cent|\bpct\b")
_ONE_UNIT = re.compile(r"(?i)\b(an?|one|per|each|every|single|the)\b|/")


class ValueFaults(NamedTuple):
    """The values that a sentence lacks, as code words them, and those that it has made up."""

    missing: list[str]
    invented: list[str]

    def __bool__(self) -> bool:
        return bool(self.missing or self.invented)


def check_values(graph: Graph, text: str) -> ValueFaults:
    """Finds the values that a sentence has lost, changed or invented. Any wording will do."""
    values, stated = word_values(graph), StatedValues(text)
    # Under `multiple`, 10,000 is "tens of thousands".
    vague = {x.child for x in graph.edges if graph.nodes[x.parent] == "multiple"}
    exact = (x for x in values if vague.isdisjoint([x.entity, *dict(x.parts)]))
    missing = [value.text for value in exact if not _is_stated(value, graph, stated)]
    whole = {x.entity for x in values if x.kind in ("measure", "percentage")}
    missing += _lost_units(graph, whole, stated)
    return ValueFaults([*dict.fromkeys(missing)], _invented(graph, stated))


def _is_stated(value: Worded, graph: Graph, stated: StatedValues) -> bool:
    (node, words), text = value.parts[0], stated.text
    label = graph.word(node)
    match value.kind:
        case "address" | "code":
            is_a_time = CLOCK.fullmatch(label) and stated.mentions(label)
            return bool(whole_word_pattern(words).search(text) or is_a_time)
        case "percentage":
            return any(x.kind == "percentage" for x in stated.mentions(label))
        case "measure":
            number, unit = sorted(dict(value.parts), key=lambda x: x not in graph.literals)
            return _has_measure(graph, value.entity, graph.nodes[number], graph.word(unit), stated)
        case "date":
            roles = {x.child: x.role for x in graph.edges if x.parent == value.entity}
            return stated.has_date({roles[x]: graph.word(x) for x, _ in value.parts})
        case "time" if date := ISO_DATE.fullmatch(label):
            return stated.has_date({":year": date[1], ":month": date[2], ":day": date[3]})
        case "time":
            (hour, minutes, *_), label = label.split(":"), clock_of(graph, node)
            if int(hour) <= 12 and minutes == "00" and stated.mentions(hour):
                return True  # As in "at nine".
    is_written = whole_word_pattern(words).search(text) and not words.isdigit()
    other_words = _WORDS_FOR.get(words) or _WORDS_FOR.get(label)
    is_unsaid = words in ("1", "one") or (other_words and other_words.search(text))
    return bool(stated.mentions(label) or is_written or is_unsaid)


def _has_measure(graph: Graph, entity: int, number: str, unit: str, stated: StatedValues) -> bool:
    """Returns whether a number is stated with its own unit beside it."""
    if _is_an_age(graph, unit) and stated.mentions(number):
        return True
    if number == "1" and has_unit(stated.text, unit):  # As in "a kilo" and "last year".
        return graph.nodes[entity] == "temporal-quantity" or bool(_ONE_UNIT.search(stated.text))
    return stated.has_with_unit(number, unit, graph.nodes[entity] == "monetary-quantity")


def _is_an_age(graph: Graph, unit: str) -> bool:
    has_age = "age-01" in graph.nodes or any(x.role == ":age" for x in graph.edges)
    return unit == "year" and has_age


def _lost_units(graph: Graph, whole: set[int], stated: StatedValues) -> Iterator[str]:
    """Yields the lost units of amounts that are not worded `whole`, such as "about 5 miles"."""
    branches = graph.branches()
    for entity, own in enumerate(branches):
        concept = graph.nodes[entity]
        if (
            concept == "percentage-entity"
            and entity not in whole
            and not _PERCENT.search(stated.text)
        ):
            yield "percent"
        if not concept.endswith("-quantity"):
            continue
        units = [graph.word(x) for role, x in own if role in (":unit", ":scale")]
        # A number may stand under `about` or `between`.
        amounts = (x for role, a in own if role == ":quant" for _, x in [(role, a), *branches[a]])
        labels = (graph.nodes[x] for x in amounts if x in graph.literals)
        numbers = [x for x in labels if stated.mentions(x)]
        for unit in units[1:] if entity in whole else units:  # A whole value has its first unit.
            is_beside = (stated.has_with_unit(x, unit, "monetary" in concept) for x in numbers)
            is_there = all(is_beside) if numbers else stated.names(unit)
            if not (is_there or _is_an_age(graph, unit) or _NO_UNIT.fullmatch(unit)):
                yield unit_in_words(unit, is_plural=True)


def _invented(graph: Graph, stated: StatedValues) -> list[str]:
    labels, text = " ".join(map(fold, graph.words())), stated.text
    units = " ".join(map(unit_name, graph.words()))
    known = {comparable(graph.nodes[node]) for node in graph.literals}
    known |= {
        comparable(clock_of(graph, x)) for x in graph.literals if CLOCK.fullmatch(graph.nodes[x])
    }
    known |= {canonical(x.replace(",", "")) for x in re.findall(r"\d[\d,]*(?:\.\d+)?", labels)}
    numbers = [graph.nodes[x.child] for x in graph.edges if x.role == ":month"]
    numbers += [date[2] for date in ISO_DATE.finditer(labels)]
    months = {MONTHS[int(x) - 1] for x in numbers if re.fullmatch(r"0?[1-9]|1[012]", x)}
    invented = _LATE_HOUR_WITH_A_HALF.findall(text)
    names = _MONTH_OR_WEEKDAY.findall(text)
    invented += [x for x in names if fold(x) not in months and fold(x) not in labels]
    periods = (x for x in _RATE.finditer(text) if unit_name(x[1]) not in f"{labels} {units}")
    invented += [x[0].lstrip("0123456789 ") for x in periods]
    for value in stated.values:
        words = text[slice(*value.span)]
        is_known = all(canonical(constant) in known for _, constant in value.attributes)
        is_decade = words.endswith("0s") and re.search(rf"\d\d{re.escape(words[-3:-1])}\b", labels)
        is_label = is_decade or whole_word_pattern(fold(words)).search(labels)
        has_other_currency = value.unit and value.unit not in f"{labels} {units}"
        if is_required(words) and not is_label and (has_other_currency or not is_known):
            invented.append(words)
    return invented
