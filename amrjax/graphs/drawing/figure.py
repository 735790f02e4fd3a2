"""A graph's picture with its sentence, as HTML in which a node and its words light up together."""

import itertools
from collections.abc import Iterable, Mapping
from importlib import resources
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from amrjax.graphs.drawing import svg
from amrjax.graphs.example import Span
from amrjax.graphs.graph import Graph


class Figure(NamedTuple):
    """A graph, with its variables by node, its sentence, and their characters by variable."""

    id: str
    graph: Graph
    variables: Mapping[int, str]
    sentence: str
    spans: Mapping[str, Span]
    warning: str

    def picture(self) -> Element:
        """Returns the graph alone, as SVG."""
        return svg.draw(self.graph, self.variables)

    def html(self) -> Element:
        """Returns a `figure`, whose parts have their variables in `data-variables`."""
        figure = Element("figure", {"class": "parse"})
        caption = SubElement(figure, "figcaption", dir="auto")
        cuts = sorted({0, len(self.sentence), *itertools.chain(*self.spans.values())})
        for start, end in itertools.pairwise(cuts):
            names = " ".join(x for x, (a, b) in self.spans.items() if a <= start < b)
            words = SubElement(caption, "span", {"data-variables": names} if names else {})
            words.text = self.sentence[start:end]
        if self.warning:
            SubElement(figure, "p", {"class": "warning"}).text = self.warning
        SubElement(figure, "div", {"class": "scroll"}).append(picture := self.picture())
        for node in picture.iterfind("g[@data-variables]"):
            node.set("tabindex", "0")
        return figure


def to_page(figures: Iterable[Figure]) -> str:
    """Returns a page of figures that needs no other file."""
    html, files = Element("html", lang="en"), resources.files(__package__)
    head, body = SubElement(html, "head"), SubElement(html, "body")
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    SubElement(head, "title").text = "Graphs"
    SubElement(head, "style").text = (files / "figure.css").read_text("utf-8")
    for figure in figures:
        SubElement(body, "h2").text = figure.id
        body.append(figure.html())
    SubElement(body, "script").text = (files / "figure.js").read_text("utf-8")
    return f"<!doctype html>\n{svg.to_text(html, 'html')}\n"
