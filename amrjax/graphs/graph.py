"""The one graph type, for AMRs, dependency trees and semantic roles alike."""

import re
from dataclasses import dataclass
from typing import NamedTuple

_SENSE = re.compile(r"(?<=.)-\d{2,3}$")


class Edge(NamedTuple):
    """A role from parent to child. `inverted` means it was written under the child, with `-of`."""

    parent: int
    role: str
    child: int
    inverted: bool = False


@dataclass(frozen=True)
class Graph:
    """Nodes and edges in written order, which for an AMR is depth-first from its root, node 0.

    `literals` are the nodes whose labels are plain text, such as constants, and not concepts.
    """

    nodes: tuple[str, ...]
    edges: tuple[Edge, ...]
    literals: frozenset[int] = frozenset()

    def word(self, node: int) -> str:
        """The node's label without its sense suffix."""
        label = self.nodes[node]
        return label if node in self.literals else _SENSE.sub("", label)

    def words(self) -> list[str]:
        return [self.word(node) for node in range(len(self.nodes))]

    def roots(self) -> list[int]:
        """The nodes that were written under no other. If a cycle leaves none, the first node."""
        below = {edge.parent if edge.inverted else edge.child for edge in self.edges}
        nodes = range(len(self.nodes))
        return [node for node in nodes if node not in below] or list(nodes[:1])

    def reentrancies(self) -> int:
        """How many edges a connected graph has beyond those of a tree."""
        return max(0, len(self.edges) - len(self.nodes) + 1)
