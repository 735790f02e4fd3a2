"""A graph as the sequence of subwords that a Transformer reads, with the edges between them."""

from typing import NamedTuple

from amrjax.graphs.graph import Edge, Graph

ROOT_ROLE, PIECE_ROLE = "root", "piece"  # With no colon, they cannot clash with a graph's roles.
NO_NODE = -1


class PieceGraph(NamedTuple):
    """A graph laid out as a sequence. A backbone decides the layout.

    Attributes:
        ids: The subword at each position.
        nodes: The node whose label each position helps to spell, or `NO_NODE`.
        vertices: The vertex of each position. Positions with the same vertex have the same
            relations to all others. Vertex 0 is the NULL node.
        edges: The edges between vertices.
    """

    ids: list[int]
    nodes: list[int]
    vertices: list[int]
    edges: list[Edge]

    def positions_of(self, node: int) -> range:
        """Returns the positions of a node's first mention, or an empty range if it has none."""
        end = start = self.nodes.index(node) if node in self.nodes else 0
        while self.nodes[end : end + 1] == [node]:
            end += 1
        return range(start, end)


def edges_between_vertices(graph: Graph, vertex: list[int]) -> list[Edge]:
    """Returns the graph's edges and one from NULL to each root, given each node's vertex."""
    tops = [Edge(0, ROOT_ROLE, vertex[root]) for root in graph.roots()]
    return tops + [Edge(vertex[x.parent], x.role, vertex[x.child]) for x in graph.edges]
