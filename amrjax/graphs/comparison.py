"""Compares two graphs: their Smatch, and in plain words how their meanings differ."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from amrjax.graphs.content import names
from amrjax.graphs.graph import Graph
from amrjax.graphs.smatch.matching import best_match
from amrjax.graphs.smatch.triples import Attribute, Relation, Triples, all_triples

Kind = Literal["negation", "number", "name", "concept", "role"]
_LABEL_WEIGHT = 4  # A node goes with its namesake, even if that loses this many edges less one.
_ORDERLESS = ("and", "or", "multi-sentence")
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+")


class Difference(NamedTuple):
    """One way in which two graphs differ."""

    kind: Kind
    message: str


class Comparison(NamedTuple):
    """Smatch's F1, precision and recall from 0 to 100, and the differences, gravest first."""

    score: float
    precision: float
    recall: float
    differences: list[Difference]

    def to_dict(self) -> dict[str, Any]:
        """Returns the comparison as `smatch --pairs` prints it."""
        return self._asdict() | {"differences": [x._asdict() for x in self.differences]}


def compare(first: Graph, second: Graph, seconds: float | None = None) -> Comparison:
    """Compares a graph with a second, which is the reference. `seconds` is as in `best_match`."""
    half = seconds and seconds / 2
    ours, theirs = all_triples(first), all_triples(second)
    shared = best_match(ours, theirs, half).shared
    scores = 200 * shared / (ours.size + theirs.size), 100 * shared / ours.size
    differences = [] if shared == ours.size == theirs.size else _Pair(first, second, half).all()
    return Comparison(*scores, 100 * shared / theirs.size, differences)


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
        linked = {node for x in shared for node in (x.parent, x.child)} | {0} & {pairs.get(0)}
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
                yield Difference("name" if is_name else "concept", _contrast(ours, theirs))

    def _constants(self) -> Iterator[Difference]:
        a, b = self._first, self._second
        # A constant that only went to another node, with its reworded phrase, is no difference.
        totals = [
            Counter(x for own in s.constants.values() for _, x in own.elements()) for s in (a, b)
        ]
        for x, y in self._nodes():
            ours, theirs = (Counter() if n is None else s.constants[n] for s, n in [(a, x), (b, y)])
            holder = a.labels[x] if x is not None else b.labels[y or 0]
            lost, gained = dict((ours - theirs).keys()), dict((theirs - ours).keys())
            for role in {**lost, **gained}:
                labels = [x for x in (lost.get(role), gained.get(role)) if x is not None]
                has_moved = len(labels) == 1 and totals[0][labels[0]] == totals[1][labels[0]]
                if (role, labels) == (":polarity", ["-"]):
                    if not has_moved or self._has_negation_changed_places():
                        side = "first" if role in lost else "second"
                        yield Difference("negation", f"only the {side} negates {holder!r}")
                elif not has_moved:
                    written = (
                        None if role not in s else f"{role} {s[role]}" for s in (lost, gained)
                    )
                    yield Difference(
                        _kind_of(role, labels), f"{_contrast(*written)}, for {holder!r}"
                    )

    def _has_negation_changed_places(self) -> bool:
        """Returns whether each graph negates a word that the other has without a negation."""
        a, b, negation = self._first.constants, self._second.constants, (":polarity", "-")
        changes = {a[x][negation] - b[y][negation] for x, y in self._same.items()}
        return changes >= {-1, 1}

    def _roles(self) -> Iterator[Difference]:
        """Yields the words that both graphs have, where the second gives them another role."""
        a, b, to = self._first, self._second, self._same.get
        kept = {(to(x.parent), x.role, to(x.child)) for x in a.edges} & set(b.edges)
        gained = [x for x in b.edges if x not in kept]
        back = {y: x for x, y in self._same.items()}
        for edge in (x for x in a.edges if (to(x.parent), x.role, to(x.child)) not in kept):
            parent, child = to(edge.parent), to(edge.child)
            if parent is None or child is None:
                continue
            for other in (x for x in gained if x.parent in back and x.child in back):
                has_same_ends = {other.parent, other.child} == {parent, child}
                if has_same_ends or (other.parent, other.role) == (parent, edge.role):
                    message = f"{_edge(a, edge)} in the first, but {_edge(b, other)} in the second"
                    yield Difference("role", message)
                    break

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
