"""Places a graph's boxes and routes its arrows, with Graphviz's layered layout."""

import threading
from typing import NamedTuple

import lazy_loader
from rich.cells import cell_len

from amrjax.graphs.drawing.boxes import Box, group_into_boxes
from amrjax.graphs.graph import Edge, Graph

pygraphviz = lazy_loader.load("pygraphviz")  # Every command imports this module, and few draw.
Point = tuple[float, float]
CHARACTER_WIDTH, LINE_HEIGHT = 7.3, 15  # In pixels, for a 12-pixel monospaced font.
_PADDING, _MARGIN, _PIXELS_FOR_AN_INCH = 7, 6, 72
_MOST_LEAVES_IN_A_ROW = 7  # A graph with more grows to the right, as PENMAN does, and not down.
_MOST_ROUTED_REENTRANCIES = 60  # Routing takes long for many, so any others are straight lines.
_lock = threading.Lock()  # Graphviz keeps global state.


class PlacedBox(NamedTuple):
    """A box with its centre and its size."""

    box: Box
    centre: Point
    width: float
    height: float


class Arrow(NamedTuple):
    """An edge: the points of a cubic spline from parent to child, its tip, and its role's place."""

    role: str
    points: list[Point]
    tip: Point
    role_centre: Point
    is_reentrant: bool


class Layout(NamedTuple):
    """A graph's picture in pixels, from the top left corner."""

    width: float
    height: float
    boxes: list[PlacedBox]
    arrows: list[Arrow]


def lay_out(graph: Graph) -> Layout:
    """Lays a graph out as the tree in which it is written, and routes its re-entrancies."""
    boxes, edges = group_into_boxes(graph)
    sizes = {node: _size(box) for node, box in boxes.items()}
    reentrant = _reentrancies(edges, graph.roots()[:1])
    routed = set(edges) - set(reentrant[_MOST_ROUTED_REENTRANCIES:])
    leaves = boxes.keys() - {_as_written(x)[0] for x in set(edges) - set(reentrant)}
    with _lock, pygraphviz.AGraph(directed=True, strict=False) as dot:
        direction = "TB" if len(leaves) <= _MOST_LEAVES_IN_A_ROW else "LR"
        dot.graph_attr.update(rankdir=direction, nodesep=0.16, ranksep=0.3, nslimit=20)
        for node, (width, height) in sizes.items():
            inches = {"width": width / _PIXELS_FOR_AN_INCH, "height": height / _PIXELS_FOR_AN_INCH}
            dot.add_node(node, shape="box", fixedsize=True, label="", **inches)
        for key, edge in ((str(n), x) for n, x in enumerate(edges) if x in routed):
            options = {"dir": "back" if edge.inverted else "forward", "arrowsize": 0.7}
            weight = 1 if edge in reentrant else 3
            dot.add_edge(*_as_written(edge), key, label=_space(edge.role), weight=weight, **options)
        dot.layout("dot")
        left, bottom, right, top = map(float, dot.graph_attr["bb"].split(","))

        def point(text: str) -> Point:
            x, y = map(float, text.split(",")[-2:])
            return x - left + _MARGIN, top - y + _MARGIN

        centres = {node: point(dot.get_node(node).attr["pos"]) for node in boxes}
        arrows = []
        for n, edge in enumerate(edges):
            if edge in routed:
                placed = dot.get_edge(*_as_written(edge), str(n)).attr
                tip, *points = map(point, placed["pos"].split())
                course = points[::-1] if edge.inverted else points, tip, point(placed["lp"])
            else:
                course = _straight(centres[edge.parent], centres[edge.child])
            arrows.append(Arrow(edge.role, *course, edge in reentrant))
    placed_boxes = [PlacedBox(box, centres[node], *sizes[node]) for node, box in boxes.items()]
    return Layout(right - left + 2 * _MARGIN, top - bottom + 2 * _MARGIN, placed_boxes, arrows)


def _size(box: Box) -> Point:
    longest = max(cell_len(line.text) for line in box.lines)
    return longest * CHARACTER_WIDTH + 2 * _PADDING, len(box.lines) * LINE_HEIGHT + _PADDING


def _space(role: str) -> str:
    """Returns a label that only keeps room for a role, so that Graphviz needs no font."""
    size = f'width="{cell_len(role[:500]) * CHARACTER_WIDTH:.0f}" height="{LINE_HEIGHT}"'
    return f'<<table border="0" cellspacing="0"><tr><td {size}></td></tr></table>>'


def _as_written(edge: Edge) -> tuple[int, int]:
    return (edge.child, edge.parent) if edge.inverted else (edge.parent, edge.child)


def _reentrancies(edges: list[Edge], roots: list[int]) -> list[Edge]:
    """Returns the edges that lead to a node which has been written before."""
    written, reentrant = set(roots), []
    for edge in edges:
        if (lower := _as_written(edge)[1]) in written:
            reentrant.append(edge)
        written.add(lower)
    return reentrant


def _straight(start: Point, end: Point) -> tuple[list[Point], Point, Point]:
    middle = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
    return [start, start, end, end], end, middle
