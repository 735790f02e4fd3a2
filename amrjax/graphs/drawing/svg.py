"""Draws a graph as SVG. It has no style sheet or id, so that any page can hold many."""

import cmath
import re
from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType
from typing import Literal
from xml.etree.ElementTree import Element, SubElement, tostring

from amrjax.graphs.drawing.layout import LINE_HEIGHT, Arrow, PlacedBox, Point, lay_out
from amrjax.graphs.graph import Graph

_COLOURS = {"concept": "#1c2430", "name": "#0b5394", "negation": "#b3261e", "value": "#1b6b3a"}
_GREY, _REENTRANT = "#5b6572", "#a1480a"
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Picture(str):
    """SVG text, which a notebook shows as a picture."""

    def _repr_svg_(self) -> str:
        return str(self)


def draw(
    graph: Graph, variables: Mapping[int, str] = MappingProxyType({}), marked: Collection[int] = ()
) -> Element:
    """Returns a graph's picture. A box has its variable as data, and is red if it is `marked`."""
    width, height, boxes, arrows = lay_out(graph)
    svg = _canvas(width, height)
    for arrow in arrows:
        _draw_arrow(svg, arrow)
    for arrow in arrows:
        role = _text(
            svg, arrow.role, arrow.role_centre, _REENTRANT if arrow.is_reentrant else _GREY
        )
        role.attrib |= {"stroke": "white", "stroke-width": "3", "paint-order": "stroke"}
    for placed in boxes:
        group = _draw_box(svg, placed, is_marked=any(n in marked for n in placed.box.nodes))
        if variable := variables.get(placed.box.nodes[0]):
            group.set("data-variables", variable)
    return svg


def stacked(pictures: Sequence[Element]) -> Element:
    """Returns one picture that has the given ones below each other."""
    heights = [int(x.attrib["height"]) + 2 * LINE_HEIGHT for x in pictures]
    svg, top = _canvas(max(int(x.attrib["width"]) for x in pictures), sum(heights)), LINE_HEIGHT
    for picture, height in zip(pictures, heights, strict=True):
        SubElement(svg, "g", transform=f"translate(0 {top})").append(picture)
        top += height
    return svg


def to_text(element: Element, method: Literal["xml", "html"] = "xml") -> Picture:
    """Returns an element's markup, in which every label is escaped."""
    return Picture(_NOT_IN_XML.sub("\ufffd", tostring(element, "unicode", method)))


def _canvas(width: float, height: float) -> Element:
    size = {"width": f"{width:.0f}", "height": f"{height:.0f}"}
    svg = Element("svg", size, xmlns="http://www.w3.org/2000/svg")
    svg.attrib |= {"viewBox": f"0 0 {size['width']} {size['height']}", "class": "graph"}
    svg.attrib |= {"font-family": "ui-monospace, monospace", "font-size": "12"}
    svg.attrib |= {"text-anchor": "middle", "role": "group", "aria-label": "The graph"}
    SubElement(svg, "rect", size, fill="white")
    return svg


def _draw_arrow(svg: Element, arrow: Arrow) -> None:
    (start, *rest), colour = arrow.points, _REENTRANT if arrow.is_reentrant else _GREY
    course = f"M{_pairs([start])}C{_pairs(rest)}"
    path = SubElement(svg, "path", d=course, fill="none", stroke=colour)
    if arrow.is_reentrant:
        path.attrib |= {"class": "reentrant", "stroke-dasharray": "5 3"}
    base, tip = complex(*rest[-1]), complex(*arrow.tip)
    side = cmath.rect(3, cmath.phase(tip - base) + cmath.pi / 2)
    corners = [(x.real, x.imag) for x in (base + side, tip, base - side)]
    SubElement(svg, "polygon", points=_pairs(corners), fill=colour)


def _draw_box(svg: Element, placed: PlacedBox, is_marked: bool) -> Element:
    box, (x, y), width, height = placed
    group = SubElement(svg, "g", {"class": "node marked" if is_marked else "node"})
    place = {"x": x - width / 2, "y": y - height / 2, "width": width, "height": height, "rx": 6}
    fill, stroke = ("#fde3e0", _COLOURS["negation"]) if is_marked else ("#eef3f9", "#9fb3cc")
    SubElement(group, "rect", {k: f"{v:.1f}" for k, v in place.items()}, fill=fill, stroke=stroke)
    for n, line in enumerate(box.lines):
        centre = x, y + (n - (len(box.lines) - 1) / 2) * LINE_HEIGHT
        text = _text(group, line.text, centre, _COLOURS[line.kind])
        if line.kind in ("name", "negation"):
            text.set("font-weight", "bold")
    return group


def _text(parent: Element, text: str, centre: Point, colour: str) -> Element:
    element = SubElement(
        parent, "text", x=f"{centre[0]:.0f}", y=f"{centre[1] + 4:.0f}", fill=colour
    )
    element.text = text
    return element


def _pairs(points: Sequence[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
