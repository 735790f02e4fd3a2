"""The one example type."""

from dataclasses import dataclass

from amrjax.graphs.graph import Graph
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
