"""The one example type."""

import json
from dataclasses import dataclass

from amrjax.graphs.graph import Edge, Graph
from amrjax.graphs.tokens import Span

Link = tuple[int, int]
"""An aligned (token, node)."""


@dataclass(frozen=True)
class Example:
    """A graph or a source sentence or both, and the sentence to write where it is known.

    `tokens` are spans of `target`. `links` is None where nobody has aligned the example.
    """

    id: str
    graph: Graph | None = None
    source: str | None = None
    target: str | None = None
    tokens: tuple[Span, ...] = ()
    links: tuple[Link, ...] | None = None
    warnings: tuple[str, ...] = ()

    def words(self) -> list[str]:
        """The text of each token."""
        return [(self.target or "")[start:end] for start, end in self.tokens]

    def to_json(self) -> bytes:
        """One line, without the warnings."""
        graph = self.graph and (self.graph.nodes, self.graph.edges, sorted(self.graph.literals))
        fields = (self.id, graph, self.source, self.target, self.tokens, self.links)
        return json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode()

    @classmethod
    def from_json(cls, line: bytes) -> "Example":
        name, graph, source, target, tokens, links = json.loads(line)
        if graph:
            nodes, edges, literals = graph
            graph = Graph(tuple(nodes), tuple(Edge(*edge) for edge in edges), frozenset(literals))
        links = None if links is None else tuple(map(tuple, links))
        return cls(name, graph, source, target, tuple(map(tuple, tokens)), links)
