"""Names the triples in which a sentence's parse differs from the graph that it should express.

A triple's ends are words, and not variables. So two people who have changed places show as a
difference, though Smatch could map each to the other.
"""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from amrjax.graphs.content import names
from amrjax.graphs.graph import ARGUMENT, Edge, Graph


class Triple(NamedTuple):
    """An edge between two words. A named thing has its name, and a concept has no sense number.

    The root has the role `:top`, and an empty parent. A noun that occurs twice is followed by its
    modifiers, as in `man (old)`.
    """

    parent: str
    role: str
    child: str


class SwappedArguments(NamedTuple):
    """Two arguments of a predicate whose roles the sentence seems to have swapped.

    Attributes:
        text: The predicate's label, without its sense suffix.
        roles: The two arguments' roles in the graph.
        nodes: The nodes of the predicate and of the two arguments.
    """

    text: str
    roles: tuple[str, str]
    nodes: tuple[int, int, int]


class Differences(NamedTuple):
    """How a parse differs from a graph.

    Attributes:
        lost: The graph's triples that the parse lacks.
        added: The parse's triples that the graph lacks.
        turned: The graph's triples that the parse has the other way round, or with the role of
            another argument. They are not in `lost`, nor are their counterparts in `added`.
    """

    lost: list[Triple]
    added: list[Triple]
    turned: list[Triple]


def word_triples(graph: Graph) -> Counter[Triple]:
    """Returns a graph's triples between words, without those inside names."""
    labels = _labels(graph)
    edges = (x for x in graph.edges if x.role != ":name" and graph.nodes[x.parent] != "name")
    return Counter([Triple("", ":top", labels[0]), *(_triple(x, labels) for x in edges)])


def changed_edges(graph: Graph, other: Graph) -> list[Edge]:
    """Returns the edges of a graph whose triples the other graph lacks."""
    lost, labels = word_triples(graph) - word_triples(other), _labels(graph)
    return [edge for edge in graph.edges if _triple(edge, labels) in lost]


def compare_with_parse(graph: Graph, parse: Graph) -> Differences:
    """Returns the triples that the parse has lost, added or turned round."""
    ours, theirs, labels = word_triples(graph), word_triples(parse), _labels(graph)
    lost, added, turned = ours - theirs, theirs - ours, []
    counterparts = [(x, Triple(x.child, x.role, x.parent)) for x in lost]
    for _, roles, (predicate, *arguments) in swapped_in_parse(graph, parse):
        for role, other_role, argument in zip(roles, reversed(roles), arguments, strict=True):
            triple = Triple(labels[predicate], role, labels[argument])
            counterparts.append((triple, triple._replace(role=other_role)))
    for triple, counterpart in counterparts:
        if lost[triple] and added[counterpart]:
            lost[triple] -= 1
            added[counterpart] -= 1
            turned.append(triple)
    return Differences([*lost.elements()], [*added.elements()], turned)


def swapped_in_parse(graph: Graph, parse: Graph) -> list[SwappedArguments]:
    """Returns each pair of a predicate's arguments of which the parse gives one the other's role.

    One is enough, because a parser often misreads the other part of an unlikely sentence.
    """
    ours, theirs, labels = word_triples(graph), word_triples(parse), _labels(graph)
    lost, added, swapped = ours - theirs, theirs - ours, []
    for a, b in _argument_pairs(graph):
        first, second = _triple(a, labels), _triple(b, labels)
        has_moved = added[first._replace(role=b.role)] or added[second._replace(role=a.role)]
        if lost[first] and lost[second] and has_moved:
            swapped.append(_as_flag(graph, a, b))
    return swapped


def suspected_swaps(graph: Graph, parse: Graph) -> dict[SwappedArguments, Graph]:
    """Returns the pairs of things that a parse neither confirms as arguments nor shows as swapped.

    Each pair comes with the graph in which its two things have changed roles.
    """
    lost, shown, suspects = changed_edges(graph, parse), swapped_in_parse(graph, parse), {}
    for a, b in _argument_pairs(graph):
        are_things = graph.is_thing(a.child) and graph.is_thing(b.child)
        if not are_things or not (a in lost or b in lost) or _as_flag(graph, a, b) in shown:
            continue
        if a.inverted or b.inverted:
            new = {a: a._replace(role=b.role), b: b._replace(role=a.role)}
        else:  # The roles keep their order, as a parser would write them.
            new = {a: a._replace(child=b.child), b: b._replace(child=a.child)}
        edges = tuple(new.get(edge, edge) for edge in graph.edges)
        suspects[_as_flag(graph, a, b)] = dataclasses.replace(graph, edges=edges)
    return suspects


def _argument_pairs(graph: Graph) -> Iterator[tuple[Edge, Edge]]:
    arguments = [edge for edge in graph.edges if ARGUMENT.fullmatch(edge.role)]
    for a, b in itertools.combinations(arguments, 2):
        if a.parent == b.parent and a.role != b.role and a.child != b.child:
            yield a, b


def _as_flag(graph: Graph, a: Edge, b: Edge) -> SwappedArguments:
    return SwappedArguments(graph.word(a.parent), (a.role, b.role), (a.parent, a.child, b.child))


def _labels(graph: Graph) -> list[str]:
    labels, proper_names = graph.words(), names(graph)
    for parent, role, child, _ in graph.edges:
        if role == ":name" and child in proper_names:
            labels[parent] = proper_names[child].text
    # A teacher and a worker are both `person`, so each also gets the words written under it.
    counts = Counter(x for node, x in enumerate(labels) if node not in graph.literals)
    under = [sorted(labels[n] for role, n in own if role != ":name") for own in graph.branches()]
    is_noun = [graph.nodes[node] == label for node, label in enumerate(labels)]
    return [
        f"{label} ({', '.join(words)})" if noun and counts[label] > 1 and words else label
        for label, words, noun in zip(labels, under, is_noun, strict=True)
    ]


def _triple(edge: Edge, labels: list[str]) -> Triple:
    parent, child = labels[edge.parent], labels[edge.child]
    is_domain = edge.role == ":domain"  # It is the inverse of `:mod`.
    return Triple(child, ":mod", parent) if is_domain else Triple(parent, edge.role, child)
