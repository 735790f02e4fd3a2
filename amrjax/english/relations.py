"""Turns a parse into rows that say who did what to whom, in the sentence's own words."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import penman

from amrjax.english.anchoring import canonical
from amrjax.english.anchors import readings
from amrjax.english.matching import fold
from amrjax.english.tokens import tokenise
from amrjax.english.values import find_values
from amrjax.english.word_lists import NEGATIONS
from amrjax.graphs.editable import Branch, EditableGraph, unquoted
from amrjax.graphs.example import Span, gap_between
from amrjax.graphs.frames import Frames
from amrjax.graphs.modality import Modalities
from amrjax.graphs.role_meanings import meaning_of

_ROLES_WITHIN_A_VALUE = frozenset(
    """:quant :unit :scale :value :range :calendar :century :day :dayperiod :decade :era :month
    :quarter :season :time :timezone :weekday :year :year2""".split()
)


class Relation(NamedTuple):
    """An edge of a parse, from a head to its dependent.

    Attributes:
        head: The head's concept.
        head_text: Its words. They are empty if no word expresses it.
        role: The role, which is never an inverse.
        meaning: A plain word for that role under that head, such as `agent` or `goal`.
        dependent: The dependent's concept, or its constant.
        dependent_text: Its words. A name, date, amount or conjunction has all of its words.
        head_span: The head's (start, end) characters in the text, or None.
        dependent_span: The same for the dependent.
        negated: Whether the head is negated.
        modality: What else keeps the head from being asserted, such as `possible` or `not want`.
        head_variable: The head's variable, which tells two events of one kind apart.
        dependent_variable: The dependent's variable, or None for a constant.
    """

    head: str
    head_text: str
    role: str
    meaning: str
    dependent: str
    dependent_text: str
    head_span: Span | None
    dependent_span: Span | None
    negated: bool
    modality: str
    head_variable: str
    dependent_variable: str | None


def find_relations(
    parse: penman.Graph, text: str, spans: Mapping[str, Span], frames: Frames
) -> list[Relation]:
    """Returns a row for each edge that is not inside a word, a name, a date or an amount."""
    graph = EditableGraph(parse)
    words, modalities = _Words(graph, text, spans), Modalities(graph)
    tags = dict(x.partition("=")[::2] for x in parse.metadata.get("grammar", "").split())
    rows = []
    for branch in (x for x in graph.all_branches() if x not in words.inner_branches):
        head, role, dependent = branch.triple
        if head not in graph.concepts:  # An inverse role of a constant cannot be turned round.
            head, role, dependent = branch.above, branch.role, branch.value
        is_variable = dependent in graph.concepts
        head_span = words.of_variable(head)
        span = words.of_phrase(dependent) if is_variable else words.of_constant(branch)
        if is_variable and span and span == head_span:
            continue  # The edge is inside a word, as that from `farm-01` to `person` in "farmer".
        is_negation = (role, dependent) == (":polarity", "-")
        is_future = "future" in tags.get(head, "").split(",")
        rows.append(
            Relation(
                graph.concepts[head],
                text[slice(*head_span)] if head_span else "",
                role,
                "negation" if is_negation else meaning_of(graph.concepts[head], role, frames),
                graph.concepts[dependent] if is_variable else unquoted(dependent),
                text[slice(*span)] if span else "",
                head_span,
                span,
                modalities.is_negated(head),
                ", ".join([*modalities.governors(head), *["future"] * is_future]),
                head,
                dependent if is_variable else None,
            )
        )
    return rows


class _Words:
    """Finds the characters of a graph's variables and constants.

    Attributes:
        inner_branches: The branches within names, dates and amounts.
    """

    def __init__(self, graph: EditableGraph, text: str, spans: Mapping[str, Span]) -> None:
        self._graph, self._spans, self._constants = graph, spans, list(_constants_in(text))
        self._inner = {x: list(self._branches_within(x)) for x in graph.concepts}
        # A value that is the whole graph has no other row to show it.
        self.inner_branches = {
            branch
            for variable, own in self._inner.items()
            for branch in own
            if variable != graph.top or graph.name(variable)
        }

    def of_variable(self, variable: str) -> Span | None:
        """Returns a variable's characters, with those of the parts of its name or value."""
        parts = (
            self._spans.get(x.value) if x.value in self._graph.concepts else self.of_constant(x)
            for x in self._inner[variable]
            if self._graph.concepts[x.above] != "name"
        )
        return _around([self._spans.get(variable), *parts])

    def of_phrase(self, variable: str) -> Span | None:
        """Is `of_variable`, but a conjunction has its operands' characters too."""
        is_conjunction = self._graph.concepts[variable] in ("and", "or")
        branches = self._graph.branches[variable] if is_conjunction else []
        operands = (
            x.value for x in branches if x.role.startswith(":op") and x.value in self._inner
        )
        return _around(map(self.of_variable, [variable, *operands]))

    def of_constant(self, branch: Branch) -> Span | None:
        """Returns the characters that stand for a constant, nearest to those of its holder."""
        label, near = canonical(unquoted(branch.value)), self._spans.get(branch.above, (0, 0))
        spans = (span for constant, span in self._constants if constant == label)
        return min(spans, key=lambda x: gap_between(x, near), default=None)

    def _branches_within(self, variable: str) -> Iterator[Branch]:
        concepts, branches = self._graph.concepts, self._graph.branches
        is_value = concepts[variable].endswith(("-entity", "-quantity"))
        for branch in branches[variable]:
            if branch.role == ":name" or (is_value and branch.role in _ROLES_WITHIN_A_VALUE):
                yield branch
                # These are a name's parts, or the number in "about 40".
                yield from (x for x in branches.get(branch.value, ()) if x.role.startswith(":op"))


def _constants_in(text: str) -> Iterator[tuple[object, Span]]:
    """Yields each constant that some characters of a text may stand for."""
    tokens = tokenise(text)
    for value in [*find_values(text), *readings(text, tokens)]:
        yield from ((canonical(constant), value.span) for _, constant in value.attributes)
    for span in tokens:
        word = text[slice(*span)]
        if word != "-":
            yield "-" if fold(word) in NEGATIONS else canonical(word), span


def _around(spans: Iterable[Span | None]) -> Span | None:
    found = [span for span in spans if span]
    return (min(a for a, _ in found), max(b for _, b in found)) if found else None
