"""Groups a graph's nodes into the boxes of its picture: a concept with its name and constants."""

import textwrap
from collections import Counter
from typing import Literal, NamedTuple

from amrjax.graphs.content import names
from amrjax.graphs.graph import Edge, Graph

Kind = Literal["concept", "name", "negation", "value"]
_LINE_LENGTH = 36


class Line(NamedTuple):
    """A line of text in a box."""

    kind: Kind
    text: str


class Box(NamedTuple):
    """A box, with the nodes that it shows. The first is its concept."""

    nodes: list[int]
    lines: list[Line]


def group_into_boxes(graph: Graph) -> tuple[dict[int, Box], list[Edge]]:
    """Returns each box by its first node, and the edges that are left between boxes."""
    boxes = {n: Box([n], _lines("concept", label)) for n, label in enumerate(graph.nodes)}
    degrees = Counter(node for edge in graph.edges for node in (edge.parent, edge.child))
    plain_names = {
        node: name
        for node, name in names(graph).items()
        if degrees[node] == len(name.nodes) + 1 and node != 0
    }
    name_edges = {x for x in graph.edges if x.role == ":name" and x.child in plain_names}
    folded_names, edges = {x.child for x in name_edges}, list[Edge]()
    for edge in (x for x in graph.edges if x.parent not in folded_names):
        box, label = boxes[edge.parent], graph.nodes[edge.child]
        # Every node of a dependency tree is a literal, and keeps its box.
        is_constant = edge.child in graph.literals and edge.parent not in graph.literals
        if edge in name_edges:
            box.nodes.extend([edge.child, *plain_names[edge.child].nodes])
            box.lines.extend(_lines("name", f"“{plain_names[edge.child].text}”"))
        elif is_constant and degrees[edge.child] == 1:
            kind: Kind = "negation" if (edge.role, label) == (":polarity", "-") else "value"
            box.nodes.append(edge.child)
            box.lines.extend(_lines(kind, f"{edge.role} {label}"))
        else:
            edges.append(edge)
    folded = {node for box in boxes.values() for node in box.nodes[1:]}
    return {n: box for n, box in boxes.items() if n not in folded}, edges


def _lines(kind: Kind, text: str) -> list[Line]:
    return [Line(kind, x) for x in textwrap.wrap(text, _LINE_LENGTH) or [""]]
