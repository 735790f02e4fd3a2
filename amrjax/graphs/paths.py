"""Shortest label paths between nodes: the relations of Eq. 1 of Bai et al."""

from collections.abc import Iterable, Iterator

from amrjax.graphs.graph import Edge

LabelPath = tuple[str, ...]


def down(role: str) -> str:
    """Returns the label of a step along an edge from parent to child."""
    return f"↓{role}"


def up(role: str) -> str:
    """Returns the label of a step along an edge from child to parent."""
    return f"↑{role}"


def shortest_paths(size: int, edges: Iterable[Edge]) -> Iterator[dict[int, LabelPath]]:
    """Yields, for each of `size` nodes, its shortest label path to every node that it reaches.

    Ties go to the path that is first in alphabetical order, so the result depends on neither the
    numbering of nodes nor the order of edges.
    """
    steps: list[list[tuple[str, int]]] = [[] for _ in range(size)]
    for parent, role, child, _ in edges:
        steps[parent].append((down(role), child))
        steps[child].append((up(role), parent))
    for start in range(size):
        paths: dict[int, LabelPath] = {}
        frontier: dict[int, LabelPath] = {start: ()}
        while frontier:
            paths.update(frontier)
            reached: dict[int, LabelPath] = {}
            for node, path in frontier.items():
                for step, neighbour in steps[node]:
                    if neighbour not in paths:
                        longer = (*path, step)
                        if neighbour not in reached or longer < reached[neighbour]:
                            reached[neighbour] = longer
            frontier = reached
        yield paths
