"""Shortest label paths between nodes: the relations of Eq. 1 of Bai et al."""

from collections.abc import Iterable, Iterator

from amrjax.graphs.graph import Edge

LabelPath = tuple[str, ...]


def down(role: str) -> str:
    """The step from parent to child."""
    return f"↓{role}"


def up(role: str) -> str:
    """The step from child to parent."""
    return f"↑{role}"


def shortest_paths(size: int, edges: Iterable[Edge]) -> Iterator[dict[int, LabelPath]]:
    """For each node in turn, its path to every node that it reaches.

    Of equally short paths the first in alphabetical order wins, so that neither the numbering of
    nodes nor the order of edges matters.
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
