"""The content of a graph that a sentence should express: concepts, names, numbers, negations."""

import re
from typing import Literal, NamedTuple

from amrjax.graphs.graph import OPERAND, Graph

Kind = Literal["concept", "name", "number", "negation"]

_PLAIN_WORD = re.compile(r"[a-z]+(?:-[a-z]+)*")
NUMBER = re.compile(r"[-+]?\d[\d.,:/]*")
_NON_CONTENT_ROLES = re.compile(
    r":(mode|polite|li|aspect|tense|mood|quot|modstr|modal-.*|ref-.*|refer-.*)"
)  # The constants under these roles are grammatical attributes. Most of the roles are UMR's.
_CONVENTIONAL_CONCEPT = re.compile(r"name|multi-sentence|amr-.*|.*-(entity|quantity|91)")


class Content(NamedTuple):
    """One concept, name, number or negation of a graph.

    Attributes:
        kind: Which of the four it is.
        text: Its label without a sense suffix, or a name's parts joined by spaces.
        nodes: A name's parts, in order. Any other kind has one node.
    """

    kind: Kind
    text: str
    nodes: tuple[int, ...]


def names(graph: Graph) -> dict[int, Content]:
    """Returns the graph's proper names, keyed by the index of each `name` node.

    A name is made of the node's `:opN` constants, in order.
    """
    parts: dict[int, list[tuple[int, int]]] = {}
    for parent, role, child, _ in graph.edges:
        operand = OPERAND.fullmatch(role)
        if operand and graph.nodes[parent] == "name" and child in graph.literals:
            parts.setdefault(parent, []).append((int(operand[1]), child))
    ordered = {parent: tuple(node for _, node in sorted(x)) for parent, x in parts.items()}
    return {
        parent: Content("name", " ".join(filter(None, map(graph.word, nodes))), nodes)
        for parent, nodes in ordered.items()
    }


def contents(graph: Graph) -> list[Content]:
    """Returns the graph's concepts, names, numbers and negations, in written order.

    Nodes that AMR adds by convention, such as the entity type of a name, are left out.
    """
    items = list(names(graph).values())
    covered = {node for name in items for node in name.nodes}
    covered |= {edge.parent for edge in graph.edges if edge.role == ":name"}
    roles = {edge.child: edge.role for edge in graph.edges}
    for node in range(len(graph.nodes)):
        if node not in covered and (kind := _kind(graph, node, roles.get(node, ""))):
            items.append(Content(kind, graph.word(node), (node,)))
    return sorted((item for item in items if item.text), key=lambda item: item.nodes)


def _kind(graph: Graph, node: int, role: str) -> Kind | None:
    """Classifies a node as a concept, a name, a number or a negation.

    The result is None for a node that is only a convention of AMR, such as `date-entity`.
    """
    label = graph.nodes[node]
    if node not in graph.literals:
        return None if _CONVENTIONAL_CONCEPT.fullmatch(label) else "concept"
    if label in ("-", "+") or _NON_CONTENT_ROLES.fullmatch(role):
        return "negation" if (role, label) == (":polarity", "-") else None
    if NUMBER.fullmatch(label):
        return "number"
    return "concept" if node not in graph.quoted and _PLAIN_WORD.fullmatch(label) else "name"
