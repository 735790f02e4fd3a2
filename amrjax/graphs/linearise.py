"""A graph as a sequence of tokens, and a sentence as a graph."""

from collections.abc import Sequence

from amrjax.graphs.graph import Edge, Graph


def linearise(graph: Graph) -> list[str]:
    """Depth-first as written, without variables: `want :ARG0 boy :ARG1 ( go :ARG0 boy )`.

    A re-entrant node is repeated without its children. Unconnected parts follow one another.
    """
    below: list[list[tuple[str, int]]] = [[] for _ in graph.nodes]
    for parent, role, child, inverted in graph.edges:
        if inverted:
            below[child].append((f"{role}-of", parent))
        else:
            below[parent].append((role, child))
    tokens: list[str] = []
    seen: set[int] = set()
    for top in (*graph.roots(), *range(len(below))):
        pending: list[str | int] = [] if top in seen else [top]
        while pending:  # A loop, since a chain of words is deeper than Python's stack.
            item = pending.pop()
            if isinstance(item, str):
                tokens.append(item)
                continue
            branches = [] if item in seen else below[item]
            bracketed = bool(branches) and item != top
            seen.add(item)
            tokens += ["("] * bracketed + [graph.word(item)]
            pending += [")"] * bracketed + [part for pair in branches[::-1] for part in pair[::-1]]
    return tokens


def chain(words: Sequence[str]) -> Graph:
    """Each word joined to the next: the graph of Dual2seq (self)."""
    edges = tuple(Edge(index, ":next", index + 1) for index in range(len(words) - 1))
    return Graph(tuple(words), edges, frozenset(range(len(words))))
