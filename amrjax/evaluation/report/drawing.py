"""Where the nodes and edges of a graph go in a picture: a tree, with re-entrancies as curves."""

from typing import NamedTuple

from rich.cells import cell_len

from amrjax.graphs.graph import Edge, Graph

_LETTER, _PADDING, _GAP = 7.3, 14, 10  # In pixels, for a monospaced font of 12.
_LEVEL, _BOX = 72, 22
_NEAR = 0.7  # How far down its edge a role stands. Siblings are further apart there.


class Box(NamedTuple):
    """`x` and `y` are of its centre."""

    label: str
    x: float
    y: float
    width: float


class Arrow(NamedTuple):
    """An SVG path from parent to child, and the centre of its role."""

    role: str
    path: str
    x: float
    y: float
    reentrant: bool


class Drawing(NamedTuple):
    width: float
    height: float
    boxes: list[Box]
    arrows: list[Arrow]


def draw(graph: Graph) -> Drawing:
    order, above = _tree(graph)
    widths = [cell_len(label) * _LETTER + _PADDING for label in graph.nodes]
    room, below = [0.0] * len(widths), [0.0] * len(widths)
    for node in reversed(order):
        role = cell_len(above[node][1].role) * _LETTER if node in above else 0
        room[node] = max(below[node], widths[node] + _GAP, role / _NEAR + _GAP)
        if node in above:
            below[above[node][0]] += room[node]
    boxes: dict[int, Box] = {}
    free: dict[int | None, float] = {None: _GAP}  # The left edge of each node's next child.
    for node in order:
        upper = above[node][0] if node in above else None
        y = _BOX / 2 + 2 if upper is None else boxes[upper].y + _LEVEL
        boxes[node] = Box(graph.nodes[node], free[upper] + room[node] / 2, y, widths[node])
        free[node] = boxes[node].x - below[node] / 2
        free[upper] += room[node]
    in_tree = {edge for _, edge in above.values()}
    arrows = [_arrow(x, boxes[x.parent], boxes[x.child], x not in in_tree) for x in graph.edges]
    bottom = max([0, *(box.y for box in boxes.values()), *(arrow.y for arrow in arrows)])
    return Drawing(free[None] + _GAP, bottom + _BOX, [boxes[n] for n in sorted(boxes)], arrows)


def _tree(graph: Graph) -> tuple[list[int], dict[int, tuple[int, Edge]]]:
    """The nodes in depth-first order, and the node and edge that each was first written under."""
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
    level, side = start.y == end.y, _BOX / 2 * (1 if end.y >= start.y else -1)
    (x0, y0), (x1, y1) = (start.x, start.y + side), (end.x, end.y + (side if level else -side))
    if not reentrant:
        near = _NEAR if side > 0 else 1 - _NEAR
        x, y = x0 + near * (x1 - x0), y0 + near * (y1 - y0)
        return Arrow(edge.role, f"M{x0:.0f} {y0:.0f}L{x1:.0f} {y1:.0f}", x, y, False)
    x0, x1 = x0 + (-8 if x1 <= x0 else 8), x1 + (8 if x1 <= x0 else -8)
    x, y = (x0 + x1) / 2, (y0 + y1) / 2 + (36 if level else 0)
    x += 0 if level else 30 * (1 if x0 >= x1 else -1)
    path = f"M{x0:.0f} {y0:.0f}Q{x:.0f} {y:.0f} {x1:.0f} {y1:.0f}"
    return Arrow(edge.role, path, (x0 + 2 * x + x1) / 4, (y0 + 2 * y + y1) / 4, True)
