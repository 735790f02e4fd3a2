"""Linearises a graph into tokens, and turns a sentence into a chain graph."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from amrjax.graphs.graph import Edge, Graph


class Token(NamedTuple):
    """A token of a linearised graph. For a role or a bracket, `node` is the node it introduces."""

    kind: Literal["role", "bracket", "word"]
    text: str
    node: int


def linearise(graph: Graph) -> list[str]:
    """Returns the graph's tokens in depth-first order as written, without variables.

    An example is `want :ARG0 boy :ARG1 ( go :ARG0 boy )`.
    """
    return [token.text for token in walk(graph)]


def walk(graph: Graph) -> Iterator[Token]:
    """Yields the tokens of the linearised graph, each with its kind and its node.

    A re-entrant node is repeated without its children. Unconnected parts follow one another.
    """
    below = [[Token("role", *branch) for branch in x] for x in graph.branches()]
    seen: set[int] = set()
    for top in (*graph.roots(), *range(len(below))):
        pending: list[Token | int] = [] if top in seen else [top]
        while pending:  # Recursion would overflow Python's stack on a long chain of words.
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
    """Returns a chain graph, in which each word has an edge to the next word.

    This is the graph that Song et al.'s baseline "Dual2seq (self)" reads in place of an AMR.
    """
    edges = tuple(Edge(index, ":next", index + 1) for index in range(len(words) - 1))
    return Graph(tuple(words), edges, frozenset(range(len(words))))
