"""A graph over subword pieces, as the graph Transformer reads it."""

from typing import NamedTuple

from amrjax.features.pieces import NULL, UNKNOWN, Pieces
from amrjax.graphs.graph import Edge, Graph

ROOT_ROLE, PIECE_ROLE = "root", "piece"  # With no colon, they cannot clash with a graph's roles.


class PieceGraph(NamedTuple):
    """`first[n]` is the position of node n's first piece. Position 0 is the NULL node."""

    ids: list[int]
    edges: list[Edge]
    first: list[int]


def cut_into_pieces(graph: Graph, pieces: Pieces) -> PieceGraph:
    """A node keeps its edges on its first piece, and its other pieces hang from that one."""
    ids, edges, first = [NULL], [], []
    for word in graph.words():
        start = len(ids)
        first.append(start)
        ids += pieces.encode(word) or [UNKNOWN]
        edges += [Edge(start, PIECE_ROLE, later) for later in range(start + 1, len(ids))]
    edges += [Edge(0, ROOT_ROLE, first[root]) for root in graph.roots()]
    edges += [Edge(first[edge.parent], edge.role, first[edge.child]) for edge in graph.edges]
    return PieceGraph(ids, edges, first)
