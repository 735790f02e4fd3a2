"""Writes the words and values that a parser has pointed at into its graph.

The decoder decides where a value belongs. Its digits, its entity and its currency come from code.
"""

import itertools
import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import scipy

from amrjax.english.anchors import Anchor, Anchors
from amrjax.english.values import Value
from amrjax.graphs.example import Span, gap_between
from amrjax.graphs.graph import Edge, Graph

_STEM_LENGTH = 4
_MEANS_ONE = re.compile(r"(?i)\b(?:an?|per|each|every)\b")


class Placed(NamedTuple):
    """A parse with its constants written out.

    Attributes:
        graph: The graph. Its nodes keep their indices, and any new ones follow them.
        surface: The decoder's graph, with each constant as the sentence's own characters.
        anchors: The anchor of each constant that has one.
        origins: For each new node, the constant that it was made for.
    """

    graph: Graph
    surface: Graph
    anchors: dict[int, Anchor]
    origins: dict[int, int]

    def span(self, node: int) -> Span | None:
        """Returns the characters of a node that is a constant, or was made for one."""
        anchor = self.anchors.get(self.origins.get(node, node))
        return anchor and anchor.span


def place_constants(written: Graph, anchors: Anchors) -> Placed:
    """Returns the graph that an anchored parser's output stands for."""
    # Equal texts are taken in the sentence's order: "Łódź" and "Lodz" are one text to T5.
    words = {text: itertools.cycle(own) for text, own in anchors.words.items()}
    builder, surface = _Builder(written, anchors.text), list(written.nodes)
    chosen = _choose_values(written, anchors)
    for edge in (x for x in written.edges if x.child in written.literals):
        node, text = edge.child, written.nodes[edge.child]
        if node not in chosen:
            if node not in written.quoted or not all(word in words for word in text.split()):
                continue
            parts = [next(words[word]) for word in text.split()]
            span = min(x.span[0] for x in parts), max(x.span[1] for x in parts)
            chosen[node] = Anchor(span, " ".join(x.label for x in parts))
        surface[node] = anchors.text[slice(*chosen[node].span)]
        builder.nodes[node] = chosen[node].label
        if value := chosen[node].value:
            builder.quoted.discard(node)
            if value.concept:
                builder.write_entity(edge, value)
    as_written = Graph(tuple(surface), written.edges, written.literals, written.quoted)
    return Placed(builder.graph(), as_written, chosen, builder.origins)


def _choose_values(written: Graph, anchors: Anchors) -> dict[int, Anchor]:
    """Returns the value that each constant points at, if it points at one.

    One text may be several values, as `3` is in "in 3 years, 3 to 4 million". Each constant then
    takes the one that stands nearest to the words of its neighbours.
    """
    by_text, chosen = defaultdict[str, list[Edge]](list), dict[int, Anchor]()
    for edge in (x for x in written.edges if x.child in written.literals):
        text, is_string = written.nodes[edge.child], edge.child in written.quoted
        is_word = is_string and (
            written.nodes[edge.parent] == "name" or text not in anchors.required
        )
        if text in anchors.values and not is_word:
            by_text[text].append(edge)
    for text, edges in by_text.items():
        values = anchors.values[text]
        if text == "1" and len(edges) > len(values):
            values = values + [Anchor(x.span(), "1") for x in _MEANS_ONE.finditer(anchors.text)]
        gaps = np.array([_gaps(written, edge, values, anchors.text) for edge in edges])
        # A value may be used twice, but only once every other one is used.
        chosen |= {x.child: values[n] for x, n in zip(edges, gaps.argmin(1), strict=True)}
        rows, columns = scipy.optimize.linear_sum_assignment(gaps)
        chosen |= {edges[a].child: values[b] for a, b in zip(rows, columns, strict=True)}
    return chosen


def _gaps(written: Graph, edge: Edge, values: list[Anchor], text: str) -> list[int]:
    """Returns how many characters each value is from a word of a constant's holder or siblings."""
    near = [edge.parent, *(x.child for x in written.edges if x.parent == edge.parent and x != edge)]
    stems = "|".join(re.escape(written.word(node)[:_STEM_LENGTH]) for node in near)
    places = [x.span() for x in re.finditer(rf"(?<!\w)(?:{stems})\w*", text, re.IGNORECASE)]
    return [
        min((gap_between(x, value.span) for x in places if x[0] != value.span[0]), default=0)
        for value in values
    ]


class _Builder:
    """A graph that is being changed. A node that has lost its edge is no longer written."""

    def __init__(self, graph: Graph, text: str) -> None:
        self._text, self._units = text, dict[int, str]()
        self.nodes, self.literals = list(graph.nodes), set(graph.literals)
        self.edges = [edge for edge in graph.edges if edge.parent != edge.child]
        self.quoted, self.origins = set(graph.quoted), dict[int, int]()

    def graph(self) -> Graph:
        """Returns the graph, in which a triple that was written twice counts once."""

        def triple(edge: Edge) -> tuple[int, str, int | str]:
            is_constant = edge.child in self.literals
            return edge.parent, edge.role, self.nodes[edge.child] if is_constant else edge.child

        edges = {triple(edge): edge for edge in self.edges}
        return Graph(
            (*self.nodes,), (*edges.values(),), frozenset(self.literals), frozenset(self.quoted)
        )

    def write_entity(self, edge: Edge, value: Value) -> None:
        """Gives a value its entity: the node that the decoder wrote for it, or else a new one."""
        holder, constant = edge.parent, edge.child
        above = (x.parent for x in self.edges if x.child == holder and not x.inverted)
        if len(value.attributes) == 1 and edge.role.startswith(":op"):  # As in "about £40".
            for entity in (x for x in above if self.nodes[x] == value.concept):
                if self._units.setdefault(entity, value.unit) == value.unit:
                    return self._write_unit(entity, value, constant)
        at, own_roles = self.edges.index(edge), {role for role, _ in value.attributes}
        others = [x for x in self.edges if x.parent == holder and x != edge]
        is_entity = self.nodes[holder].endswith(("-entity", "-quantity"))
        is_free = own_roles.isdisjoint(x.role for x in others if x.child in self.literals)
        if is_free and (self.nodes[holder] == value.concept or (is_entity and not others)):
            self.nodes[holder], new = value.concept, []
        else:
            holder = self._add(value.concept, constant)
            new = [edge._replace(child=holder)]
        for role, label in value.attributes:
            new.append(Edge(holder, role, part := self._add(label, constant)))
            self.literals.add(part)
            if value.kind in ("url", "email", "phone"):
                self.quoted.add(part)
        self.edges[at : at + 1] = new
        return self._write_unit(holder, value, constant)

    def _write_unit(self, entity: int, value: Value, constant: int) -> None:
        if not value.unit:
            return
        own = (x for x in self.edges if (x.parent, x.role) == (entity, ":unit"))
        units = [x for x in own if x.child not in self.literals]
        written = self.nodes[units[0].child] if units else ""
        if written == value.unit:
            self.origins[units[0].child] = constant
        elif not (written and self._is_named_after(value, written)):
            # Another amount may share the wrong unit's node, so it is not renamed.
            self.edges = [x for x in self.edges if x not in units]
            self.edges.append(Edge(entity, ":unit", self._add(value.unit, constant)))

    def _is_named_after(self, value: Value, unit: str) -> bool:
        """Returns whether words say which currency a shared sign is, as in "$5 Mexican pesos"."""
        named = re.compile(rf"\s+(?:in\s+)?(?:[A-Z]\w+\s+){{0,2}}(?i:{re.escape(unit)})s?\b")
        return value.unit in ("dollar", "yen") and bool(named.match(self._text, value.span[1]))

    def _add(self, label: str, constant: int) -> int:
        self.origins[len(self.nodes)] = constant
        self.nodes.append(label)
        return len(self.nodes) - 1
