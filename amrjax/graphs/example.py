"""The example type that every task uses."""

import json
from dataclasses import dataclass

from amrjax.graphs.graph import Edge, Graph

Span = tuple[int, int]
"""A range of characters, as (start, end)."""
Link = tuple[int, int]
"""An alignment link, as (token index, node index)."""


@dataclass(frozen=True)
class Example:
    """A model's input (a graph, a source sentence or both), with its target sentence if known.

    Attributes:
        tokens: The character span of each token of `target`.
        links: The aligned (token, node) pairs, or None if the example has not been aligned.
        warnings: Problems that were noticed while reading it, but that did not stop the reading.
        start: If the source is one sentence of a longer line, its offset in that line.
        context: If a generator is to fill gaps in a sentence, the text before, between and after
            them. The target is then what fills them.
    """

    id: str
    graph: Graph | None = None
    source: str | None = None
    target: str | None = None
    tokens: tuple[Span, ...] = ()
    links: tuple[Link, ...] | None = None
    warnings: tuple[str, ...] = ()
    start: int | None = None
    context: tuple[str, ...] = ()

    def words(self) -> list[str]:
        """Returns the text of each token of the target."""
        return [(self.target or "")[start:end] for start, end in self.tokens]

    def to_json(self) -> bytes:
        """Returns the example as one line of JSON, without its warnings or its context."""
        g = self.graph
        graph = g and (g.nodes, g.edges, sorted(g.literals), sorted(g.quoted), g.grammar)
        fields = (self.id, graph, self.source, self.target, self.tokens, self.links)
        return json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode()

    @classmethod
    def from_json(cls, line: bytes) -> "Example":
        """Reads an example that `to_json` wrote."""
        name, graph, source, target, tokens, links = json.loads(line)
        if graph:
            nodes, edges, literals, quoted, grammar = graph
            graph = Graph(
                tuple(nodes),
                tuple(Edge(*x) for x in edges),
                frozenset(literals),
                frozenset(quoted),
                tuple(map(tuple, grammar)),
            )
        links = None if links is None else tuple(map(tuple, links))
        return cls(name, graph, source, target, tuple(map(tuple, tokens)), links)


def gap_between(first: Span, second: Span) -> int:
    """Returns the number of characters between two spans, which is negative if they overlap."""
    return max(first[0] - second[1], second[0] - first[1])
