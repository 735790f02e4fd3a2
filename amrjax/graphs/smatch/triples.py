"""Turns a graph into the triples that Smatch counts, and into those of its usual breakdown."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from amrjax.graphs.content import names
from amrjax.graphs.graph import Graph

_INSTANCE, _TOP, _ANY_ROLE = "instance", "top", ":role"
_CORE_ROLE = re.compile(r":arg\d+")


class Attribute(NamedTuple):
    """A triple about one variable: its concept, a constant under it, or that it is the root."""

    variable: int
    role: str
    value: str


class Relation(NamedTuple):
    """A triple between two variables."""

    parent: int
    role: str
    child: int


class Triples(NamedTuple):
    """The triples of a graph. A triple may occur twice once roles have lost their labels."""

    attributes: tuple[Attribute, ...]
    relations: tuple[Relation, ...]

    @property
    def size(self) -> int:
        """The number of triples."""
        return len(self.attributes) + len(self.relations)


def all_triples(graph: Graph, *, senses: bool = True) -> Triples:
    """Returns a graph's triples in lower case. `:mod` counts as the inverse of `:domain`."""
    labels = [label.lower() for label in (graph.nodes if senses else graph.words())]
    variables = (node for node in range(len(labels)) if node not in graph.literals)
    attributes = [Attribute(0, _TOP, ""), *(Attribute(x, _INSTANCE, labels[x]) for x in variables)]
    relations = []
    for parent, role, child, _ in graph.edges:
        if child in graph.literals:
            attributes.append(Attribute(parent, role.lower(), labels[child]))
        elif role.lower() == ":mod":
            relations.append(Relation(child, ":domain", parent))
        else:
            relations.append(Relation(parent, role.lower(), child))
    return Triples(tuple(dict.fromkeys(attributes)), tuple(dict.fromkeys(relations)))


def _unlabelled(graph: Graph) -> Triples:
    attributes, relations = all_triples(graph)
    return Triples(
        tuple(x._replace(role=_ANY_ROLE) if x.role.startswith(":") else x for x in attributes),
        tuple(x._replace(role=_ANY_ROLE) for x in relations),
    )


def _reentrancies(graph: Graph) -> Triples:
    edges = [Relation(x.parent, x.role.lower(), x.child) for x in graph.edges]
    parents = Counter(edge.child for edge in edges)
    return _with_concepts(graph, (edge for edge in edges if parents[edge.child] > 1))


def _core_roles(graph: Graph) -> Triples:
    relations = all_triples(graph).relations
    return _with_concepts(graph, (x for x in relations if _CORE_ROLE.fullmatch(x.role)))


def _with_concepts(graph: Graph, relations: Iterable[Relation]) -> Triples:
    """Returns the relations, with the concepts of the variables that they join."""
    relations = tuple(relations)
    ends = sorted({end for x in relations for end in (x.parent, x.child)})
    return Triples(tuple(Attribute(x, _INSTANCE, graph.nodes[x].lower()) for x in ends), relations)


def _bag(labels: Iterable[str]) -> Triples:
    """Returns a triple for each label, so that the best match is the overlap of two multisets."""
    return Triples(tuple(Attribute(n, _INSTANCE, x.lower()) for n, x in enumerate(labels)), ())


def _concepts(graph: Graph) -> Triples:
    return _bag(label for node, label in enumerate(graph.nodes) if node not in graph.literals)


def _negated_concepts(graph: Graph) -> Triples:
    edges = (x for x in graph.edges if (x.role, graph.nodes[x.child]) == (":polarity", "-"))
    return _bag(graph.nodes[edge.parent] for edge in edges)


BREAKDOWN: dict[str, Callable[[Graph], Triples]] = {
    "unlabelled": _unlabelled,
    "no_senses": lambda graph: all_triples(graph, senses=False),
    "concepts": _concepts,
    "names": lambda graph: _bag(name.text for name in names(graph).values()),
    "negation": _negated_concepts,
    "reentrancies": _reentrancies,
    "roles": _core_roles,
}
"""The parts of a graph that are scored apart, after Damonte et al. (2017)."""
