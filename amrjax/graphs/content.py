"""What a graph asks a sentence to say: its concepts, names, numbers and negations."""

import re
from typing import Literal, NamedTuple

from amrjax.graphs.graph import Graph

Kind = Literal["concept", "name", "number", "negation"]

_OPERAND = re.compile(r":op(\d+)")
_NUMBER = re.compile(r"[-+]?\d[\d.,:/]*")
_UNSPOKEN_ROLES = (":mode", ":polite", ":li")
_CONVENTION = re.compile(r"name|multi-sentence|amr-.*|.*-(entity|quantity|91)")


class Content(NamedTuple):
    """A name's `nodes` are its parts, in order. Anything else is one node."""

    kind: Kind
    text: str
    nodes: tuple[int, ...]


def names(graph: Graph) -> dict[int, Content]:
    """For each `name` concept, the name that its operands spell."""
    parts: dict[int, list[tuple[int, int]]] = {}
    for parent, role, child, _ in graph.edges:
        operand = _OPERAND.fullmatch(role)
        if operand and graph.nodes[parent] == "name" and child in graph.literals:
            parts.setdefault(parent, []).append((int(operand[1]), child))
    ordered = {parent: tuple(node for _, node in sorted(x)) for parent, x in parts.items()}
    return {
        parent: Content("name", " ".join(filter(None, map(graph.word, nodes))), nodes)
        for parent, nodes in ordered.items()
    }


def contents(graph: Graph) -> list[Content]:
    """In written order, without what AMR brings in by convention, such as the type of a name."""
    found = list(names(graph).values())
    covered = {node for name in found for node in name.nodes}
    covered |= {edge.parent for edge in graph.edges if edge.role == ":name"}
    roles = {edge.child: edge.role for edge in graph.edges}
    for node, label in enumerate(graph.nodes):
        if node not in covered and (kind := _kind(label, node in graph.literals, roles.get(node))):
            found.append(Content(kind, graph.word(node), (node,)))
    return sorted((item for item in found if item.text), key=lambda item: item.nodes)


def _kind(label: str, is_literal: bool, role: str | None) -> Kind | None:
    if not is_literal:
        return None if _CONVENTION.fullmatch(label) else "concept"
    if label in ("-", "+") or role in _UNSPOKEN_ROLES:
        return "negation" if (role, label) == (":polarity", "-") else None
    return "number" if _NUMBER.fullmatch(label) else "name"
