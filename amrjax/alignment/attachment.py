"""Nodes that have no word of their own, and share that of a neighbour.

`teacher` is `(person :ARG0-of teach-01)`, and `Paris` is `(city :name (name :op1 "Paris"))`.
"""

from collections.abc import Sequence

from amrjax.alignment import english
from amrjax.alignment.matching import fold, has_negative_affix
from amrjax.graphs.graph import Graph

NodeTokens = dict[int, list[int]]
"""The tokens of each aligned node."""

# The children, in order of preference, whose words a frame shares.
_FRAME_ROLES = {
    "have-degree-91": (":ARG3", ":ARG2"),
    "have-quant-91": (":ARG3", ":ARG2"),
    "have-org-role-91": (":ARG2", ":ARG3"),
    "have-rel-role-91": (":ARG2", ":ARG3"),
    "ordinal-entity": (":value",),
    "rate-entity-91": (":ARG2", ":ARG3"),
    "relative-position": (":direction",),
}
_NOMINALISED = ("person", "thing", "organization", "government-organization")
_DEGREES = ("more", "most", "less", "least")


def is_wordless(graph: Graph, node: int) -> bool:
    """Whether AMR brings this concept in by convention, so that statistics should pass it over."""
    label = graph.nodes[node]
    return (
        node in graph.literals
        or label in ("name", "multi-sentence", "you", *_NOMINALISED, *_FRAME_ROLES)
        or label.endswith(("-entity", "-quantity"))
        or any(edge.parent == node and edge.role == ":name" for edge in graph.edges)
    )


def attach(graph: Graph, words: Sequence[str], placed: NodeTokens) -> None:
    """Adds to `placed` until no rule applies."""
    while found := {
        node: tokens
        for node in range(len(graph.nodes))
        if node not in placed and (tokens := _shared_tokens(graph, node, words, placed))
    }:
        placed.update(found)


def _shared_tokens(graph: Graph, node: int, words: Sequence[str], placed: NodeTokens) -> list[int]:
    label = graph.nodes[node]
    children = [(edge.role, edge.child) for edge in graph.edges if edge.parent == node]
    parents = [edge for edge in graph.edges if edge.child == node]

    def below(*roles: str) -> list[int]:
        found = (placed.get(c) for wanted in roles for role, c in children if role == wanted)
        return next(filter(None, found), [])

    def all_below() -> list[int]:
        return sorted({token for _, child in children for token in placed.get(child, [])})

    if label == "name":
        return all_below()
    if any(role == ":name" for role, _ in children):
        return below(":name")
    if label in _FRAME_ROLES:
        return below(*_FRAME_ROLES[label])
    if label.endswith("-quantity"):
        return below(":unit", ":scale", ":quant")
    if label.endswith("-entity"):
        return all_below()
    if label in _NOMINALISED:
        defining = [edge.parent for edge in parents if edge.inverted and edge.parent in placed]
        return placed[defining[0]] if defining else below(":mod")
    for parent, role, _, _ in parents:
        tokens = placed.get(parent, [])
        if label == "-" and role == ":polarity":
            concept = fold(graph.word(parent))
            if any(has_negative_affix(concept, words[token]) for token in tokens):
                return tokens
            negative = [index for index, word in enumerate(words) if word in english.NEGATIONS]
            if tokens and negative:  # One `nor` or `never` may negate several nodes.
                return [min(negative, key=lambda index: abs(index - tokens[0]))]
            return tokens
        if role == ":mode" and label == "imperative":
            return tokens
        if label in ("you", "we") and _has_child(graph, parent, "imperative"):
            return tokens
        if label in _DEGREES:  # `bigger` holds both the adjective and its degree.
            adjectives = [e.child for e in graph.edges if e.parent == parent and e.role == ":ARG2"]
            return next((placed[a] for a in adjectives if a in placed), tokens)
        if role.startswith(":op") and graph.nodes[parent] == "name":
            return tokens
    if label == "possible-01":
        tokens = below(":ARG1")
        return [token for token in tokens if words[token].endswith(("ble", "bly"))]
    return []


def _has_child(graph: Graph, node: int, label: str) -> bool:
    return any(edge.parent == node and graph.nodes[edge.child] == label for edge in graph.edges)
