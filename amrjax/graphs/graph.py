"""The graph type for AMRs, dependency trees and semantic roles."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from penman.models.amr import model as amr_model

from amrjax.graphs.grammar import Tags

SENSE = re.compile(r"(?<=.)-\d{2,3}$")
ARGUMENT = re.compile(r":ARG\d")
OPERAND = re.compile(r":op(\d+)")
PLACEHOLDERS = ("amr-empty", "umr-empty")
"""The concepts that stand in for a graph that is missing."""


class Edge(NamedTuple):
    """A labelled edge. `inverted` means that it was written from child to parent, with `-of`."""

    parent: int
    role: str
    child: int
    inverted: bool = False

    @classmethod
    def as_written(cls, above: int, role: str, below: int) -> "Edge":
        """Returns the edge for a PENMAN role between two concepts, reversed if it is an inverse."""
        if amr_model.is_role_inverted(role):
            return cls(below, amr_model.invert_role(role), above, inverted=True)
        return cls(above, role, below)


@dataclass(frozen=True)
class Graph:
    """A labelled graph, with its nodes and edges in the order in which they were written.

    For an AMR, that order is depth-first from the root, which is node 0.

    Attributes:
        nodes: The label of each node.
        edges: The edges, which refer to nodes by index.
        literals: The nodes whose labels are plain text, such as constants, rather than concepts.
        quoted: The constants that were written in quotation marks.
        grammar: The features of each node's word, such as its tense. It is empty for a bare graph.
    """

    nodes: tuple[str, ...]
    edges: tuple[Edge, ...]
    literals: frozenset[int] = frozenset()
    quoted: frozenset[int] = frozenset()
    grammar: tuple[Tags, ...] = ()

    def tags(self, node: int) -> Tags:
        """Returns the grammatical features of a node's word, if any are given."""
        return self.grammar[node] if self.grammar else ()

    def with_grammar(self, tags: Mapping[int, Tags]) -> "Graph":
        """Returns the graph with these features for some of its nodes, and none for the others."""
        grammar = tuple(tags.get(node, ()) for node in range(len(self.nodes)))
        return replace(self, grammar=grammar if any(grammar) else ())

    def word(self, node: int) -> str:
        """Returns a node's label without its sense suffix: `want` for `want-01`."""
        label = self.nodes[node]
        return label if node in self.literals else SENSE.sub("", label)

    def is_thing(self, node: int) -> bool:
        """Returns whether a node's label has no sense suffix, and so is not a frame."""
        return self.word(node) == self.nodes[node]

    def words(self) -> list[str]:
        """Returns every node's label without its sense suffix."""
        return [self.word(node) for node in range(len(self.nodes))]

    def branches(self) -> list[list[tuple[str, int]]]:
        """Returns the (role, node) pairs that are written under each node, with their `-of`."""
        below: list[list[tuple[str, int]]] = [[] for _ in self.nodes]
        for parent, role, child, inverted in self.edges:
            if inverted:
                below[child].append((f"{role}-of", parent))
            else:
                below[parent].append((role, child))
        return below

    def roots(self) -> list[int]:
        """Returns the top nodes of the graph as written: those not nested under another node.

        If a cycle leaves no such node, it returns the first node.
        """
        below = {edge.parent if edge.inverted else edge.child for edge in self.edges}
        nodes = range(len(self.nodes))
        return [node for node in nodes if node not in below] or list(nodes[:1])

    def reentrancies(self) -> int:
        """Returns how many more edges the graph has than a tree, assuming that it is connected."""
        return max(0, len(self.edges) - len(self.nodes) + 1)
