"""A graph as a sequence of tokens, and a sentence as a graph."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from amrjax.graphs.graph import Edge, Graph


class Token(NamedTuple):
    """A role and brackets belong to the node that they bring in."""

    kind: Literal["role", "bracket", "word"]
    text: str
    node: int


def linearise(graph: Graph) -> list[str]:
    """Depth-first as written, without variables: `want :ARG0 boy :ARG1 ( go :ARG0 boy )`."""
    return [token.text for token in walk(graph)]


def walk(graph: Graph) -> Iterator[Token]:
    """A re-entrant node is repeated without its children. Unconnected parts follow one another."""
    below: list[list[Token]] = [[] for _ in graph.nodes]
    for parent, role, child, inverted in graph.edges:
        if inverted:
            below[child].append(Token("role", f"{role}-of", parent))
        else:
            below[parent].append(Token("role", role, child))
    seen: set[int] = set()
    for top in (*graph.roots(), *range(len(below))):
        pending: list[Token | int] = [] if top in seen else [top]
        while pending:  # A loop, since a chain of words is deeper than Python's stack.
            item = pending.pop()
            if isinstance(item, Token):
                yield item
                continue
            branches = [] if item in seen else below[item]
            seen.add(item)
            if branches and item != top:
                yield Token("bracket", "(", item)
                pending.append(Token("bracket", ")", item))
            yield Token("word", graph.word(item), item)
            for role_token in reversed(branches):
                pending += [role_token.node, role_token]


def chain(words: Sequence[str]) -> Graph:
    """Each word joined to the next: the graph of Dual2seq (self)."""
    edges = tuple(Edge(index, ":next", index + 1) for index in range(len(words) - 1))
    return Graph(tuple(words), edges, frozenset(range(len(words))))
