"""Aligns nodes that have no word of their own with the words of a neighbour.

`teacher` is `(person :ARG0-of teach-01)`, and `Paris` is `(city :name (name :op1 "Paris"))`.
"""

from collections.abc import Sequence

from amrjax.english.matching import fold, has_negative_affix
from amrjax.english.word_lists import NEGATIONS
from amrjax.graphs.graph import Graph

NodeTokens = dict[int, list[int]]
"""Maps each aligned node to the indices of its tokens in the sentence."""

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
    """Returns whether a node is a constant or a concept that AMR adds by convention.

    The aligner's learned lexicon skips such nodes.
    """
    label = graph.nodes[node]
    return (
        node in graph.literals
        or label in ("name", "multi-sentence", "you", *_NOMINALISED, *_FRAME_ROLES)
        or label.endswith(("-entity", "-quantity"))
        or any(edge.parent == node and edge.role == ":name" for edge in graph.edges)
    )


def attach(graph: Graph, words: Sequence[str], node_tokens: NodeTokens) -> None:
    """Aligns unaligned nodes with the same tokens as a neighbouring node, where a rule allows.

    It updates `node_tokens` in place, and repeats until no rule applies.
    """
    while attached := {
        node: tokens
        for node in range(len(graph.nodes))
        if node not in node_tokens and (tokens := _shared_tokens(graph, node, words, node_tokens))
    }:
        node_tokens.update(attached)


def _shared_tokens(
    graph: Graph, node: int, words: Sequence[str], node_tokens: NodeTokens
) -> list[int]:
    """Returns the tokens that a rule lets this node share with a neighbour, if there are any."""
    label = graph.nodes[node]
    children = [(edge.role, edge.child) for edge in graph.edges if edge.parent == node]
    parents = [edge for edge in graph.edges if edge.child == node]

    def child_tokens(*roles: str) -> list[int]:
        candidates = (
            node_tokens.get(c) for wanted in roles for role, c in children if role == wanted
        )
        return next(filter(None, candidates), [])

    def all_child_tokens() -> list[int]:
        return sorted({token for _, child in children for token in node_tokens.get(child, [])})

    if label == "name":
        return all_child_tokens()
    if any(role == ":name" for role, _ in children):
        return child_tokens(":name")
    if label in _FRAME_ROLES:
        return child_tokens(*_FRAME_ROLES[label])
    if label.endswith("-quantity"):
        return child_tokens(":unit", ":scale", ":quant")
    if label.endswith("-entity"):
        return all_child_tokens()
    if label in _NOMINALISED:
        defining = [edge.parent for edge in parents if edge.inverted and edge.parent in node_tokens]
        return node_tokens[defining[0]] if defining else child_tokens(":mod")
    for parent, role, _, _ in parents:
        tokens = node_tokens.get(parent, [])
        if label == "-" and role == ":polarity":
            concept = fold(graph.word(parent))
            if any(has_negative_affix(concept, words[token]) for token in tokens):
                return tokens
            negative = [index for index, word in enumerate(words) if word in NEGATIONS]
            if tokens and negative:  # One `nor` or `never` may negate several nodes.
                return [min(negative, key=lambda index: abs(index - tokens[0]))]
            return tokens
        if role == ":mode" and label == "imperative":
            return tokens
        if label in ("you", "we") and _has_child(graph, parent, "imperative"):
            return tokens
        if label in _DEGREES:  # `bigger` holds both the adjective and its degree.
            adjectives = [e.child for e in graph.edges if e.parent == parent and e.role == ":ARG2"]
            return next((node_tokens[a] for a in adjectives if a in node_tokens), tokens)
        if role.startswith(":op") and graph.nodes[parent] == "name":
            return tokens
    if label == "possible-01":
        tokens = child_tokens(":ARG1")
        return [token for token in tokens if words[token].endswith(("ble", "bly"))]
    return []


def _has_child(graph: Graph, node: int, label: str) -> bool:
    return any(edge.parent == node and graph.nodes[edge.child] == label for edge in graph.edges)
