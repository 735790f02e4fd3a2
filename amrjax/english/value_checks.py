"""Reads the values of a sentence back, and compares them with those of its graph."""

import re
from typing import NamedTuple

from amrjax.english.anchoring import canonical
from amrjax.english.anchors import is_required, readings
from amrjax.english.matching import fold
from amrjax.english.omissions import whole_word_pattern
from amrjax.english.tokens import tokenise
from amrjax.english.value_words import CLOCK, Worded, word_values
from amrjax.english.values import Value, find_values
from amrjax.english.values.units import has_unit
from amrjax.english.word_lists import MONTHS
from amrjax.graphs.graph import Graph

_OFTEN_UNSAID = ("0", "1", "-1")  # As `no`, `a` and `last`.
_LATE_HOUR_WITH_A_HALF = re.compile(r"(?i)(?<![\d:])(?:1[3-9]|2\d)(?::\d\d)? ?[ap]\.?m\b")
_MONTH = re.compile(rf"(?<=\w )(?:{'|'.join(MONTHS).title()})\b")


class ValueFaults(NamedTuple):
    """The values that a sentence lacks, as code words them, and those that it has made up."""

    missing: list[str]
    invented: list[str]

    def __bool__(self) -> bool:
        return bool(self.missing or self.invented)


def check_values(graph: Graph, text: str) -> ValueFaults:
    """Finds the values that a sentence has lost, changed or invented. Any wording will do."""
    values, stated = word_values(graph), find_values(text)
    said = _Said(graph, text, stated)
    # Under `multiple`, 10,000 is "tens of thousands".
    vague = {x.child for x in graph.edges if graph.nodes[x.parent] == "multiple"}
    exact = (x for x in values if vague.isdisjoint([x.entity, *dict(x.parts)]))
    missing = [value.text for value in exact if not said.has(value)]
    return ValueFaults([*dict.fromkeys(missing)], _invented(graph, text, stated))


class _Said:
    """What a sentence says of values."""

    def __init__(self, graph: Graph, text: str, stated: list[Value]) -> None:
        self._graph, self._text, self._stated = graph, text, stated
        everything = [*stated, *readings(text, tokenise(text))]
        self._constants = {canonical(x) for value in everything for _, x in value.attributes}

    def has(self, value: Worded) -> bool:
        if value.kind == "address":
            return bool(whole_word_pattern(value.text).search(self._text))
        if value.kind == "percentage":
            percentages = (x.attributes[0][1] for x in self._stated if x.kind == "percentage")
            return canonical(self._graph.nodes[value.parts[0][0]]) in map(canonical, percentages)
        return all(self._has_part(value, node, words) for node, words in value.parts)

    def _has_part(self, value: Worded, node: int, words: str) -> bool:
        label = self._graph.word(node)
        if node not in self._graph.literals and value.kind == "measure":
            is_age = "age-01" in self._graph.nodes or any(
                x.role == ":age" for x in self._graph.edges
            )
            has_sign = any(x.unit == label for x in self._stated)
            return has_sign or (is_age and label == "year") or has_unit(self._text, label)
        if value.kind == "date" and words.isalpha():  # A month or a weekday.
            in_digits = any((":month", label.lstrip("0")) in x.attributes for x in self._stated)
            return in_digits or bool(re.search(rf"\b{words[:3]}(?:\b|t\b|{words[3:]})", self._text))
        clock = CLOCK.fullmatch(label)
        if clock and int(clock[1]) <= 12 and clock[2] == "00" and self._has(clock[1]):
            return True  # As in "at nine".
        is_optional = label in _OFTEN_UNSAID and value.kind != "date" and "$" not in value.text
        is_written = whole_word_pattern(words).search(self._text) and not words[0].isdigit()
        return is_optional or bool(is_written) or self._has(label)

    def _has(self, label: str) -> bool:
        return _canonical(label) in self._constants


def _invented(graph: Graph, text: str, stated: list[Value]) -> list[str]:
    labels = " ".join(map(fold, graph.words()))
    known = {_canonical(graph.nodes[node]) for node in graph.literals}
    known |= {canonical(x) for x in re.findall(r"\d+(?:\.\d+)?", labels)}
    months = {MONTHS[int(x) - 1] for x in graph.nodes if re.fullmatch(r"0?[1-9]|1[012]", x)}
    invented = _LATE_HOUR_WITH_A_HALF.findall(text)
    invented += [x for x in _MONTH.findall(text) if fold(x) not in months and fold(x) not in labels]
    for value in stated:
        words = text[slice(*value.span)]
        is_known = all(canonical(constant) in known for _, constant in value.attributes)
        is_label = whole_word_pattern(fold(words)).search(labels)
        has_other_currency = value.unit and value.unit not in labels
        if is_required(words) and not is_label and (has_other_currency or not is_known):
            invented.append(words)
    return invented


def _canonical(label: str) -> object:
    """Extends `canonical` to the fractions that are read back as decimals, and to midnight."""
    if (fraction := re.fullmatch(r"([0-9]{1,2})/([0-9]{1,4})", label)) and int(fraction[2]):
        return next((canonical(x.attributes[0][1]) for x in find_values(label)), label)
    return canonical(re.sub(r"^24(?=:00)", "0", label))
