"""Compares two graphs: their Smatch, and in plain words how their meanings differ."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from amrjax.graphs.content import names
from amrjax.graphs.graph import Graph
from amrjax.graphs.modality import NEGATIVE_CONCEPTS
from amrjax.graphs.smatch.matching import best_match
from amrjax.graphs.smatch.triples import Attribute, Relation, Triples, all_triples

log = logging.getLogger(__name__)
Kind = Literal["negation", "number", "name", "concept", "role"]
_LABEL_WEIGHT = 4  # A node goes with its namesake, even if that loses this many edges less one.
_ORDERLESS = ("and", "or", "multi-sentence")
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+")


class Difference(NamedTuple):
    """One way in which two graphs differ."""

    kind: Kind
    message: str


class Comparison(NamedTuple):
    """Smatch's F1, precision and recall from 0 to 100, and the differences, gravest first.

    The true score is at most `upper_bound`, which is higher only if a large pair met the limit.
    """

    score: float
    precision: float
    recall: float
    differences: list[Difference]
    upper_bound: float

    def to_dict(self) -> dict[str, Any]:
        """Returns the comparison as `smatch --pairs` prints it."""
        return self._asdict() | {"differences": [x._asdict() for x in self.differences]}


def compare(first: Graph, second: Graph, seconds: float | None = None) -> Comparison:
    """Compares a graph with a second, which is the reference. `seconds` is as in `best_match`."""
    half = seconds and seconds / 2
    ours, theirs = all_triples(first), all_triples(second)
    (_, shared, bound), both = best_match(ours, theirs, half), ours.size + theirs.size
    scores = 200 * shared / both, 100 * shared / ours.size, 100 * shared / theirs.size
    if shared < bound:
        log.warning(
            "warning: no best match was proven, so a score of %.2f may be too low", scores[0]
        )
    differences = [] if 2 * shared == both else _Pair(first, second, half).all()
    return Comparison(*scores, differences, 200 * bound / both)


class _Side:
    """A graph in which a name or a constant is a property of its node.

    Attributes:
        labels: What each node is called in a message: its name, or else its concept.
        named: The name of each node that has one.
        constants: The roles and labels of each node's constants, apart from its name's.
        edges: The edges between nodes. `:mod` is the inverse of `:domain`.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph, own_names = graph, names(graph)
        links = [x for x in graph.edges if x.role == ":name" and x.child in own_names]
        self.named = {x.parent: own_names[x.child].text for x in links}
        hidden = graph.literals | {x.child for x in links}
        nodes = [node for node in range(len(graph.nodes)) if node not in hidden] or [0]
        self.labels = {node: self.named.get(node, graph.nodes[node]) for node in nodes}
        self.constants = {node: Counter[tuple[str, str]]() for node in nodes}
        self.edges: list[Relation] = []
        for parent, role, child, _ in (x for x in graph.edges if x.parent in self.labels):
            role = role.rstrip("0123456789") if graph.nodes[parent] in _ORDERLESS else role
            if child in graph.literals:
                self.constants[parent][role, _plain_number(graph.nodes[child])] += 1
            elif child in self.labels:
                turned = Relation(child, ":mod", parent)
                self.edges.append(turned if role == ":domain" else Relation(parent, role, child))

    def word(self, node: int) -> str:
        """Returns a node's name, or its concept without a sense, in lower case."""
        return self.named.get(node, self.graph.word(node)).lower()

    def holders(self, label: str) -> list[int]:
        """Returns the node of each constant that has this label."""
        return [node for node, own in self.constants.items() for _, x in own if x == label]

    def triples(self) -> Triples:
        """Returns triples under which nodes are matched by their words before their places."""
        attributes = [Attribute(n, "word", self.word(n)) for n in self.labels] * _LABEL_WEIGHT
        attributes += [Attribute(n, "concept", self.graph.nodes[n]) for n in self.labels]
        attributes += [Attribute(n, *x) for n, own in self.constants.items() for x in own]
        return Triples(tuple(attributes), tuple(self.edges))


class _Pair:
    """Two graphs whose nodes are matched by their words.

    Smatch's own map would not do: it can map two people who changed places to each other.
    """

    def __init__(self, first: Graph, second: Graph, seconds: float | None) -> None:
        self._first, self._second = a, b = _Side(first), _Side(second)
        mapped = best_match(a.triples(), b.triples(), seconds).variables.items()
        pairs = {x: y for x, y in mapped if x in a.labels and y in b.labels}
        self._same = {x: y for x, y in pairs.items() if a.word(x) == b.word(y)}
        edges = set(b.edges)
        shared = [x for x in a.edges if (pairs.get(x.parent), x.role, pairs.get(x.child)) in edges]
        linked = {node for x in shared for node in (x.parent, x.child)}
        # The two roots stand in one place, if neither has a namesake.
        if 0 not in self._same and 0 not in self._same.values():
            pairs, linked = {x: y for x, y in pairs.items() if y != 0} | {0: 0}, linked | {0}
        # Two different words are counterparts only if they stand in the same place.
        self._pairs = {x: y for x, y in pairs.items() if x in self._same or x in linked}

    def all(self) -> list[Difference]:
        """Returns the differences, gravest first."""
        found = [*self._constants(), *self._labels(), *self._roles()]
        order = ["negation", "number", "name", "role", "concept"]
        found = found or [*self._other_edges()]
        return sorted(dict.fromkeys(found), key=lambda x: order.index(x.kind))

    def _nodes(self) -> Iterator[tuple[int | None, int | None]]:
        yield from ((node, self._pairs.get(node)) for node in self._first.labels)
        unpaired = self._second.labels.keys() - self._pairs.values()
        yield from ((None, node) for node in sorted(unpaired))

    def _labels(self) -> Iterator[Difference]:
        a, b = self._first, self._second
        for x, y in self._nodes():
            ours, theirs = (None if n is None else s.labels[n] for s, n in [(a, x), (b, y)])
            if x in self._same and y is not None:  # A sense or a name's type may still differ.
                ours, theirs = a.graph.nodes[x], b.graph.nodes[y]
            if ours != theirs:
                is_name = x not in self._same and (x in a.named or y in b.named)
                is_negation = (ours in NEGATIVE_CONCEPTS) != (theirs in NEGATIVE_CONCEPTS)
                kind: Kind = "negation" if is_negation else "name" if is_name else "concept"
                bearer = f", for {a.named[x]!r}" if x in a.named and x in self._same else ""
                yield Difference(kind, _contrast(ours, theirs) + bearer)

    def _constants(self) -> Iterator[Difference]:
        a, b = self._first, self._second
        for x, y in self._nodes():
            ours, theirs = (Counter() if n is None else s.constants[n] for s, n in [(a, x), (b, y)])
            holder = a.labels[x] if x is not None else b.labels[y or 0]
            for role in dict.fromkeys(role for role, _ in (ours - theirs) + (theirs - ours)):
                lost, gained = (
                    [label for own, label in extra if own == role]
                    for extra in (ours - theirs, theirs - ours)
                )
                if len(labels := lost + gained) == 1 and self._has_moved(labels[0], x, y):
                    continue
                if labels == ["-"]:
                    side = "first" if lost else "second"
                    yield Difference("negation", f"only the {side} negates {holder!r}")
                else:
                    written = (
                        f"{role} {', '.join(own)}" if own else None for own in (lost, gained)
                    )
                    yield Difference(
                        _kind_of(role, labels), f"{_contrast(*written)}, for {holder!r}"
                    )

    def _has_moved(self, label: str, x: int | None, y: int | None) -> bool:
        """Returns whether a constant only went to a neighbour, because its phrase was reworded."""
        a, b = self._first, self._second
        if len(a.holders(label)) != len(b.holders(label)):
            return False
        if x not in self._same or x is None or y is None:
            return True  # If it went to a word that both graphs have, it is reported there.
        side, node, shared = (
            (b, y, set(self._same.values())) if x in a.holders(label) else (a, x, set(self._same))
        )
        return any(
            {edge.parent, edge.child} == {node, other}
            for other in set(side.holders(label)) - shared
            for edge in side.edges
        )

    def _roles(self) -> Iterator[Difference]:
        """Yields the words that both graphs have, where the second gives them another role."""
        a, b = self._first, self._second
        # A predicate may be a synonym, whose arguments are then compared too.
        to = {
            x: y for x, y in self._pairs.items() if x in self._same or not a.graph.is_thing(x)
        }.get
        kept = {(to(x.parent), x.role, to(x.child)) for x in a.edges} & set(b.edges)
        gained = [x for x in b.edges if x not in kept and x.child in self._same.values()]
        for edge in (x for x in a.edges if (to(x.parent), x.role, to(x.child)) not in kept):
            ends = parent, _ = to(edge.parent), self._same.get(edge.child)
            between = [x for x in gained if {x.parent, x.child} == {*ends}]
            in_its_place = [x for x in gained if (x.parent, x.role) == (parent, edge.role)]
            is_clear = in_its_place or edge.parent in self._same  # A synonym numbers roles anew.
            if None not in ends and is_clear and (others := between + in_its_place):
                message = f"{_edge(a, edge)} in the first, but {_edge(b, others[0])} in the second"
                yield Difference("role", message)

    def _other_edges(self) -> Iterator[Difference]:
        """Yields the edges that one graph lacks, for a pair that differs in nothing else."""
        ours, theirs = (
            Counter([*(_edge(s, x) for x in s.edges), *_constant_edges(s)])
            for s in (self._first, self._second)
        )
        for side, own, other in [("first", ours, theirs), ("second", theirs, ours)]:
            yield from (Difference("role", f"only in the {side}, {x}") for x in own - other)


def _edge(side: _Side, edge: Relation) -> str:
    return f"{side.labels[edge.child]!r} is the {edge.role} of {side.labels[edge.parent]!r}"


def _constant_edges(side: _Side) -> Iterator[str]:
    for node, own in side.constants.items():
        yield from (f"{label!r} is the {role} of {side.labels[node]!r}" for role, label in own)


def _contrast(ours: str | None, theirs: str | None) -> str:
    if ours is None or theirs is None:
        return f"only the {'second' if ours is None else 'first'} has {ours or theirs!r}"
    return f"the first has {ours!r}, and the second {theirs!r}"


def _kind_of(role: str, labels: list[str]) -> Kind:
    if any(character.isdigit() for character in labels[0][:2]):
        return "number"
    return "name" if role == ":value" or role.startswith(":op") else "concept"


def _plain_number(label: str) -> str:
    """Writes `4.50` as `4.5`, and leaves any other label as it is."""
    return label.rstrip("0").rstrip(".") if _DECIMAL.fullmatch(label) else label
