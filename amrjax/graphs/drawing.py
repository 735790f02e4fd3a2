"""Lays out a graph for drawing: as a tree, with re-entrancies as curves."""

from typing import NamedTuple

from rich.cells import cell_len

from amrjax.graphs.graph import Edge, Graph

_CHARACTER_WIDTH, _PADDING, _GAP = 7.3, 14, 10  # In pixels, for a 12-pixel monospaced font.
_LEVEL_HEIGHT, _BOX_HEIGHT = 72, 22
_ROLE_POSITION = 0.7  # How far down its edge a role is written. Siblings are further apart there.


class Box(NamedTuple):
    """A node's box. `x` and `y` are the coordinates of its centre."""

    label: str
    x: float
    y: float
    width: float


class Arrow(NamedTuple):
    """An edge's SVG path from parent to child. `x` and `y` are the centre of its role label."""

    role: str
    path: str
    x: float
    y: float
    reentrant: bool


class Drawing(NamedTuple):
    """A graph's layout in pixels, with a box for each node and an arrow for each edge."""

    width: float
    height: float
    boxes: list[Box]
    arrows: list[Arrow]


def draw(graph: Graph) -> Drawing:
    """Lays out a graph top-down, centring each node over its children."""
    order, above = _tree(graph)
    widths = [cell_len(label) * _CHARACTER_WIDTH + _PADDING for label in graph.nodes]
    subtree_width, children_width = [0.0] * len(widths), [0.0] * len(widths)
    for node in reversed(order):
        role = cell_len(above[node][1].role) * _CHARACTER_WIDTH if node in above else 0
        subtree_width[node] = max(
            children_width[node], widths[node] + _GAP, role / _ROLE_POSITION + _GAP
        )
        if node in above:
            children_width[above[node][0]] += subtree_width[node]
    boxes: dict[int, Box] = {}
    next_left: dict[int | None, float] = {None: _GAP}  # The left edge of each node's next child.
    for node in order:
        upper = above[node][0] if node in above else None
        y = _BOX_HEIGHT / 2 + 2 if upper is None else boxes[upper].y + _LEVEL_HEIGHT
        boxes[node] = Box(
            graph.nodes[node], next_left[upper] + subtree_width[node] / 2, y, widths[node]
        )
        next_left[node] = boxes[node].x - children_width[node] / 2
        next_left[upper] += subtree_width[node]
    in_tree = {edge for _, edge in above.values()}
    arrows = [_arrow(x, boxes[x.parent], boxes[x.child], x not in in_tree) for x in graph.edges]
    bottom = max([0, *(box.y for box in boxes.values()), *(arrow.y for arrow in arrows)])
    return Drawing(
        next_left[None] + _GAP, bottom + _BOX_HEIGHT, [boxes[n] for n in sorted(boxes)], arrows
    )


def _tree(graph: Graph) -> tuple[list[int], dict[int, tuple[int, Edge]]]:
    """Returns a spanning tree of the graph, for drawing.

    The result is the nodes in depth-first order, and a map from each node to the node above it in
    the tree and the edge between the two.
    """
    under: list[list[tuple[int, Edge]]] = [[] for _ in graph.nodes]
    for edge in graph.edges:
        upper, lower = (edge.child, edge.parent) if edge.inverted else (edge.parent, edge.child)
        under[upper].append((lower, edge))
    order: dict[int, tuple[int, Edge] | None] = {}
    tops = [*graph.roots(), *range(len(under))]
    pending: list[tuple[int, tuple[int, Edge] | None]] = [(top, None) for top in reversed(tops)]
    while pending:
        node, link = pending.pop()
        if node not in order:
            order[node] = link
            pending += [(lower, (node, edge)) for lower, edge in reversed(under[node])]
    return list(order), {node: link for node, link in order.items() if link}


def _arrow(edge: Edge, start: Box, end: Box, reentrant: bool) -> Arrow:
    """Returns a straight arrow for an edge of the tree, and a curved one for a re-entrancy."""
    same_level, side = start.y == end.y, _BOX_HEIGHT / 2 * (1 if end.y >= start.y else -1)
    (x0, y0), (x1, y1) = (start.x, start.y + side), (end.x, end.y + (side if same_level else -side))
    if not reentrant:
        fraction = _ROLE_POSITION if side > 0 else 1 - _ROLE_POSITION
        x, y = x0 + fraction * (x1 - x0), y0 + fraction * (y1 - y0)
        return Arrow(edge.role, f"M{x0:.0f} {y0:.0f}L{x1:.0f} {y1:.0f}", x, y, False)
    x0, x1 = x0 + (-8 if x1 <= x0 else 8), x1 + (8 if x1 <= x0 else -8)
    x, y = (x0 + x1) / 2, (y0 + y1) / 2 + (36 if same_level else 0)
    x += 0 if same_level else 30 * (1 if x0 >= x1 else -1)
    path = f"M{x0:.0f} {y0:.0f}Q{x:.0f} {y:.0f} {x1:.0f} {y1:.0f}"
    return Arrow(edge.role, path, (x0 + 2 * x + x1) / 4, (y0 + 2 * y + y1) / 4, True)
