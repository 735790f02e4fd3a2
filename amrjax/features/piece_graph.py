"""A graph as the sequence of subwords that a Transformer reads, with the edges between them."""

from typing import NamedTuple

from amrjax.graphs.graph import Edge, Graph

ROOT_ROLE, PIECE_ROLE = "root", "piece"  # With no colon, they cannot clash with a graph's roles.
NO_NODE = -1


class PieceGraph(NamedTuple):
    """A graph as a sequence of subwords. The backbone (T5 or from scratch) decides the order.

    Attributes:
        ids: The subword at each position.
        nodes: The node whose label each position helps to spell, or `NO_NODE`.
        vertices: The id that stands for each position in `edges`, called its vertex. Positions with
            the same vertex have the same relations to all others. Vertex 0 is the NULL node, with
            which unaligned words are aligned.
        edges: The edges between vertices.
    """

    ids: list[int]
    nodes: list[int]
    vertices: list[int]
    edges: list[Edge]

    @property
    def size(self) -> int:
        """The number of vertices. One may have edges but no position, as a currency's sign has."""
        return max([*self.vertices, *(max(edge.parent, edge.child) for edge in self.edges)]) + 1

    def positions_of(self, node: int) -> range:
        """Returns the subword positions where a node's label first occurs, or an empty range."""
        end = start = self.nodes.index(node) if node in self.nodes else 0
        while self.nodes[end : end + 1] == [node]:
            end += 1
        return range(start, end)


def edges_between_vertices(graph: Graph, vertex: list[int]) -> list[Edge]:
    """Returns the graph's edges with their ends renumbered, so that node n becomes `vertex[n]`.

    It also adds an edge to each root of the graph from the artificial NULL node, which is number 0.
    """
    tops = [Edge(0, ROOT_ROLE, vertex[root]) for root in graph.roots()]
    return tops + [Edge(vertex[x.parent], x.role, vertex[x.child]) for x in graph.edges]
