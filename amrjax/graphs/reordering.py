"""Writes one AMR in other orders. A generator follows the order, and so words each differently."""

from collections.abc import Callable, Iterator

import penman

from amrjax.graphs.editable import Branch, EditableGraph

_ADVERBIALS = (
    ":time",
    ":location",
    ":purpose",
    ":condition",
    ":concession",
    ":manner",
    ":duration",
)


def reorderings(graph: penman.Graph) -> Iterator[penman.Graph]:
    """Yields the graph as it is, with its adverbials moved, and with its first arguments reversed.

    The last tends to give a passive, or to put a `because` clause on the other side.
    """
    yield graph
    for reorder in (_with_adverbials_moved, _with_arguments_reversed):
        if (reordered := _reordered(graph, reorder)) is not None:
            yield reordered


def _reordered(
    graph: penman.Graph, reorder: Callable[[list[Branch]], list[Branch]]
) -> penman.Graph | None:
    """Reorders the branches of the first frame for which that changes anything."""
    copy = EditableGraph(graph)
    for variable in filter(copy.is_frame, copy.below(copy.top)):
        if (branches := reorder(copy.branches[variable])) != copy.branches[variable]:
            copy.branches[variable] = branches
            return copy.to_graph()
    return None


def _with_adverbials_moved(branches: list[Branch]) -> list[Branch]:
    fronted = sorted(branches, key=lambda x: x.role not in _ADVERBIALS)
    return fronted if fronted != branches else sorted(branches, key=lambda x: x.role in _ADVERBIALS)


def _with_arguments_reversed(branches: list[Branch]) -> list[Branch]:
    arguments = [x for x in branches if x.role in (":ARG0", ":ARG1")]
    return [arguments.pop() if x.role in (":ARG0", ":ARG1") else x for x in branches]
