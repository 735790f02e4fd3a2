"""A graph as the sequence of pieces that a Transformer reads, and the edges between them."""

import re
from typing import NamedTuple

from amrjax.features.pieces import END, NULL, UNKNOWN, Pieces
from amrjax.features.t5 import T5Pieces
from amrjax.graphs.content import contents, names
from amrjax.graphs.graph import Edge, Graph
from amrjax.graphs.linearise import walk

ROOT_ROLE, PIECE_ROLE = "root", "piece"  # With no colon, they cannot clash with a graph's roles.
NO_NODE = -1


class PieceGraph(NamedTuple):
    """Each position has a piece, the node whose label that is part of, and a vertex.

    `edges` join vertices. Vertex 0 is the NULL node.
    """

    ids: list[int]
    nodes: list[int]
    vertices: list[int]
    edges: list[Edge]

    def span(self, node: int) -> range:
        """The positions of a node's first mention, if it has one."""
        end = start = self.nodes.index(node) if node in self.nodes else 0
        while self.nodes[end : end + 1] == [node]:
            end += 1
        return range(start, end)


def cut_into_pieces(graph: Graph, pieces: Pieces) -> PieceGraph:
    return (_linearised if isinstance(pieces, T5Pieces) else _node_by_node)(graph, pieces)


def _node_by_node(graph: Graph, pieces: Pieces) -> PieceGraph:
    """A node keeps its edges on its first piece, and its other pieces hang from that one."""
    ids, nodes, edges, first = [NULL], [NO_NODE], [], []
    for node, word in enumerate(graph.words()):
        start = len(ids)
        first.append(start)
        ids += pieces.encode(word) or [UNKNOWN]
        nodes += [node] * (len(ids) - start)
        edges += [Edge(start, PIECE_ROLE, later) for later in range(start + 1, len(ids))]
    return PieceGraph(ids, nodes, list(range(len(ids))), edges + _edges(graph, first))


def _linearised(graph: Graph, pieces: Pieces) -> PieceGraph:
    """As text for T5: `want A0 boy A1 ( go not A0 boy)`. The end token is the NULL node.

    A role and its brackets share the vertex of the node that they bring in. Roles are shortened,
    since T5 takes five pieces for `:ARG0`, and a name is its parts alone.
    """
    named = names(graph)
    parts = {node for name in named.values() for node in name.nodes}
    negations = {item.nodes[0] for item in contents(graph) if item.kind == "negation"}
    rows: list[tuple[int, int, int]] = []
    for kind, text, node in walk(graph):
        if node in parts or (node in negations and kind == "role"):
            continue
        if kind == "word":
            for shown in named[node].nodes if node in named else [node]:
                word = "not" if shown in negations else graph.word(shown)
                rows += [(x, shown, shown + 1) for x in pieces.encode(word) or [UNKNOWN]]
        else:
            ids = pieces.encode(_short(text) if kind == "role" else text)
            rows += [(x, NO_NODE, node + 1) for x in (ids if kind == "role" else ids[-1:])]
    ids, nodes, vertices = map(list, zip(*rows, (END, NO_NODE, 0), strict=True))
    return PieceGraph(ids, nodes, vertices, _edges(graph, list(range(1, len(graph.nodes) + 1))))


def _short(role: str) -> str:
    name = role[1:].replace("-of", " of")
    numbered = re.sub(r"^op(?=\d)", "#", re.sub(r"^ARG(?=\d)", "A", name))
    return numbered if numbered != name else f"{name}:"


def _edges(graph: Graph, vertex: list[int]) -> list[Edge]:
    tops = [Edge(0, ROOT_ROLE, vertex[root]) for root in graph.roots()]
    return tops + [Edge(vertex[x.parent], x.role, vertex[x.child]) for x in graph.edges]
