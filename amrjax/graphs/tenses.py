"""Finds a graph's main clauses, and sets their tense."""

from typing import get_args

from amrjax.graphs.grammar import Tense, has_tense, with_feature
from amrjax.graphs.graph import Graph
from amrjax.runtime.errors import AmrjaxError

# These concepts join clauses of equal rank, under roles that start in these ways.
_JOINS = {
    "and": ":op",
    "or": ":op",
    "multi-sentence": ":snt",
    "contrast-01": ":ARG",
    "cause-01": ":ARG1",
    "infer-01": ":ARG1",
    "exemplify-01": ":ARG0",
    "have-concession-91": ":ARG1",
    "have-condition-91": ":ARG1",
}


def main_clauses(graph: Graph) -> list[int]:
    """Returns the node that has, or would have, the tense of each main clause.

    A command has no tense, and nor has a bare noun phrase.
    """
    branches, pending, found = graph.branches(), [0], []
    for node in pending:
        own, start = branches[node], _JOINS.get(graph.nodes[node])
        clauses = [x for role, x in own if start and role.startswith(start) and "-of" not in role]
        if has_tense(graph.tags(node)):
            found.append(node)
        elif any((role, graph.nodes[x]) == (":mode", "imperative") for role, x in own):
            continue
        elif clauses:
            new = [x for x in clauses if x not in pending and x not in graph.literals]
            if any(role == ":domain" for role, _ in own):  # "He is tall and thin" has one verb.
                found += ([x for x in new if has_tense(graph.tags(x))] or new)[:1]
            else:
                pending += new
        else:
            found += _bearer(graph, node, own)
    return found


def _bearer(graph: Graph, node: int, branches: list[tuple[str, int]]) -> list[int]:
    """Finds the tense of a clause such as "She is in Paris", where Paris has it."""
    is_clause = not graph.is_thing(node) or any(role == ":domain" for role, _ in branches)
    is_abstract = graph.is_thing(node) or graph.nodes[node].endswith("-91")
    below = (x for role, x in branches if not role.endswith("-of") and has_tense(graph.tags(x)))
    bearers = [
        x for x in below if is_abstract or (graph.is_thing(x) and graph.nodes[x] not in _JOINS)
    ]
    return bearers[:1] or [node] * is_clause


def check_tense(tense: str) -> None:
    """Raises an error unless this is a tense."""
    if tense not in get_args(Tense):
        raise AmrjaxError(f"the tense is {tense!r}, and not one of {', '.join(get_args(Tense))}")


def with_tense(graph: Graph, tense: Tense) -> Graph:
    """Returns the graph with its main clauses in a tense. Other features stay as they are."""
    new = {node: with_feature(graph.tags(node), tense) for node in main_clauses(graph)}
    return graph.with_grammar(dict(enumerate(graph.grammar)) | new)
