"""Projects a graph's edges onto its sentence's subwords, as targets for edge prediction."""

from collections.abc import Sequence
from typing import NamedTuple

from amrjax.graphs.example import Link
from amrjax.graphs.graph import Graph
from amrjax.graphs.paths import down, up


class Arc(NamedTuple):
    """A graph edge, projected onto two positions of the target sentence.

    `label` is the edge's role, with an arrow for its direction from the later position to the
    earlier one, as in `↑:ARG0`.
    """

    later: int
    earlier: int
    label: str


def project_arcs(graph: Graph, links: Sequence[Link], tokens: Sequence[range]) -> list[Arc]:
    """Projects each of the graph's edges onto the sentence, as an arc between two words.

    A node maps to the first subword of its first aligned word. An edge is left out if one end is
    unaligned, or if both ends map to the same subword. `tokens[i]` has word i's subword positions.
    """
    position = {
        node: tokens[token][0] for token, node in sorted(links, reverse=True) if tokens[token]
    }
    arcs = set()
    for parent, role, child, _ in graph.edges:
        if parent in position and child in position and position[parent] != position[child]:
            ends = position[parent], position[child]
            arcs.add(Arc(max(ends), min(ends), down(role) if ends[0] > ends[1] else up(role)))
    return sorted(arcs)
