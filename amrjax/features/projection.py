"""Alignments and edges projected onto the pieces of the sentence: what back-parsing predicts."""

from collections.abc import Sequence
from typing import NamedTuple

from amrjax.graphs.example import Link
from amrjax.graphs.graph import Graph
from amrjax.graphs.paths import down, up


class Arc(NamedTuple):
    """An edge between two positions. Its label is the step from the later one's node."""

    later: int
    earlier: int
    label: str


def project_links(links: Sequence[Link], cover: Sequence[range]) -> list[Link]:
    """(piece, node) for every piece of every aligned token."""
    return sorted({(piece, node) for token, node in links for piece in cover[token]})


def project_arcs(graph: Graph, links: Sequence[Link], cover: Sequence[range]) -> list[Arc]:
    """An arc for each edge whose ends have different words. A node stands at its first word."""
    place = {node: cover[token][0] for token, node in sorted(links, reverse=True) if cover[token]}
    arcs = set()
    for parent, role, child, _ in graph.edges:
        if parent in place and child in place and place[parent] != place[child]:
            ends = place[parent], place[child]
            arcs.add(Arc(max(ends), min(ends), down(role) if ends[0] > ends[1] else up(role)))
    return sorted(arcs)
