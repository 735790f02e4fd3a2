"""Turns evidence into flags. `benchmarks/flags.py` measures them, and set these thresholds."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from amrjax.alignment.attachment import NodeTokens
from amrjax.faithfulness.parse import WordParse
from amrjax.faithfulness.strings import Matches, expected_content
from amrjax.graphs.content import Content
from amrjax.graphs.graph import Graph

_ARGUMENT = re.compile(r":ARG\d", re.IGNORECASE)
_SAID = 0.3  # The support that a node needs.
_TURNED = 1.0  # In nats.


class SwappedArguments(NamedTuple):
    """Two arguments of a predicate that seem to have each other's role.

    `nodes` are the predicate and the two, and `roles` are theirs in the graph.
    """

    text: str
    roles: tuple[str, str]
    nodes: tuple[int, int, int]


def dropped_by_heads(graph: Graph, parse: WordParse) -> list[Content]:
    """What no likely word attends to."""
    support = parse.support().max(0, initial=0)
    return [item for item in expected_content(graph) if support[list(item.nodes)].max() < _SAID]


def dropped(matches: Matches, parse: WordParse) -> list[Content]:
    """What no word matches, but for concepts that a likely spare word attends to."""
    support = parse.support()[matches.spare].max(0, initial=0)
    return [x for x in matches.missing if x.kind != "concept" or support[x.nodes[0]] < _SAID]


def turned(graph: Graph, placed: NodeTokens, parse: WordParse) -> Iterator[SwappedArguments]:
    """Pairs of arguments whose words the edge head would sooner label the other way round."""
    edges = [x for x in graph.edges if _ARGUMENT.fullmatch(x.role) and x.child in placed]
    for a, b in itertools.combinations(edges, 2):
        nodes = (a.parent, a.child, b.child)
        if a.parent != b.parent or a.parent not in placed or a.role == b.role:
            continue
        head, first, second = (placed[node][0] for node in nodes)
        pairs = [(b.role, first), (a.role, second), (a.role, first), (b.role, second)]
        found = (parse.role_log_prob(head, role, word) for role, word in pairs)
        known = [x for x in found if x is not None]
        apart = len({head, first, second}) == 3
        if apart and len(known) == 4 and sum(known[:2]) - sum(known[2:]) > _TURNED:
            yield SwappedArguments(graph.word(a.parent), (a.role, b.role), nodes)
