"""The parts of a pair of graphs that Damonte et al. (2017) score apart."""

import dataclasses
import time
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from amrjax.graphs.content import names
from amrjax.graphs.graph import SENSE, Edge, Graph
from amrjax.graphs.smatch.matching import best_match
from amrjax.graphs.smatch.problem import VariableMap
from amrjax.graphs.smatch.triples import INSTANCE, Attribute, Relation, Triples, all_triples

WHOLE = "smatch"
_ANY_ROLE = ":role"
_SHARE_OF_THE_WHOLE = 0.8  # Of a pair's time. The parts then start from its map.


class Count(NamedTuple):
    """How many triples or labels two graphs share, how many each has, and the most they could."""

    shared: int
    parsed: int
    gold: int
    bound: int


def unlabelled(graph: Graph) -> Triples:
    """Returns the triples with one label for all roles. An edge points the way it is written."""
    written = (Edge(x.child, x.role, x.parent) if x.inverted else x for x in graph.edges)
    # Two edges between the same nodes are still two triples, so each keeps a role until the end.
    edges = tuple(edge._replace(role=f":{n}") for n, edge in enumerate(written))
    attributes, relations = all_triples(dataclasses.replace(graph, edges=edges))
    return Triples(
        tuple(x._replace(role=_ANY_ROLE) if x.role.startswith(":") else x for x in attributes),
        tuple(x._replace(role=_ANY_ROLE) for x in relations),
    )


def _no_senses(graph: Graph) -> Triples:
    """Gives every frame the same sense. It still differs from a concept that has none."""
    labels = (x if n in graph.literals else SENSE.sub("-01", x) for n, x in enumerate(graph.nodes))
    return all_triples(dataclasses.replace(graph, nodes=tuple(labels)))


def _reentrancies(graph: Graph) -> Triples:
    relations = all_triples(graph).relations
    parents = Counter(x.child for x in relations)
    return _with_concepts(graph, (), (x for x in relations if parents[x.child] > 1))


def _roles(graph: Graph) -> Triples:
    attributes, relations = all_triples(graph)
    return _with_concepts(
        graph,
        (x for x in attributes if x.role.startswith(":arg")),
        (x for x in relations if x.role.startswith(":arg")),
    )


def _with_concepts(
    graph: Graph, attributes: Iterable[Attribute], relations: Iterable[Relation]
) -> Triples:
    """Returns some triples, with the concepts of their variables."""
    attributes, relations = tuple(attributes), tuple(relations)
    ends = {x.variable for x in attributes} | {n for x in relations for n in (x.parent, x.child)}
    concepts = (Attribute(n, INSTANCE, graph.nodes[n].lower()) for n in sorted(ends))
    return Triples((*concepts, *attributes), relations)


def _concepts_with(role: str) -> Callable[[Graph], Iterable[str]]:
    return lambda graph: (graph.nodes[x.parent] for x in graph.edges if x.role.lower() == role)


_SUBGRAPHS: dict[str, Callable[[Graph], Triples]] = {
    "no_senses": _no_senses,
    "reentrancies": _reentrancies,
    "roles": _roles,
    "unlabelled": unlabelled,  # It is the hardest to prove, so it gets the time that is left.
}
_LABELS: dict[str, Callable[[Graph], Iterable[str]]] = {
    "concepts": lambda graph: (x for n, x in enumerate(graph.nodes) if n not in graph.literals),
    "names": _concepts_with(":name"),
    "negation": _concepts_with(":polarity"),
    "name_spellings": lambda graph: (name.text for name in names(graph).values()),
}
PARTS = ("unlabelled", "no_senses", *_LABELS, "reentrancies", "roles")
"""The parts in the order of a report. `name_spellings` is our own."""


def count_pair(parsed: Graph, gold: Graph, seconds: float | None, parts: bool) -> dict[str, Count]:
    """Returns the count for the whole graphs and, if asked, for each part, in `seconds` in all."""
    started, counts = time.monotonic(), {}

    def match(name: str, triples_of: Callable[[Graph], Triples], share: float) -> VariableMap:
        first, second = triples_of(parsed), triples_of(gold)
        left = None if seconds is None else share * (started + seconds - time.monotonic())
        found = best_match(first, second, left, starts)
        counts[name] = Count(found.shared, first.size, second.size, found.bound)
        return found.variables

    starts: list[VariableMap] = []
    starts.append(match(WHOLE, all_triples, _SHARE_OF_THE_WHOLE if parts else 1))
    if parts:
        for n, (name, triples_of) in enumerate(_SUBGRAPHS.items()):
            match(name, triples_of, 1 / (len(_SUBGRAPHS) - n))
        for name, labels_of in _LABELS.items():
            ours, theirs = (Counter(map(str.lower, labels_of(x))) for x in (parsed, gold))
            shared = (ours & theirs).total()
            counts[name] = Count(shared, ours.total(), theirs.total(), shared)
    return counts
