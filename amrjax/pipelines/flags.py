"""Detects graph content that a sentence omits, and arguments that it swaps.

`benchmarks/flags.py` measures the precision and recall of these checks, and was used to set the
thresholds.
"""

import itertools
import re
from collections.abc import Iterator

from amrjax.decoding.word_parse import WordParse
from amrjax.english.attachment import NodeTokens
from amrjax.english.omissions import Matches
from amrjax.graphs.content import Content
from amrjax.graphs.differences import SwappedArguments
from amrjax.graphs.graph import Graph

_ARGUMENT = re.compile(r":ARG\d", re.IGNORECASE)
MIN_SUPPORT = 0.3  # A node with less `WordParse.support` than this counts as not expressed.
_SWAP_MARGIN = 1.0  # By how many nats the swapped roles must be likelier than the graph's.


def dropped(matches: Matches, parse: WordParse) -> list[Content]:
    """Returns the concepts, names, numbers and negations that the sentence seems to omit.

    These are the ones that string matching did not find, with one exception. A concept counts as
    expressed if a probable word that matches no node attends to it, since that word may be a
    synonym.
    """
    support = parse.support()[matches.unmatched_words].max(0, initial=0)
    return [x for x in matches.missing if x.kind != "concept" or support[x.nodes[0]] < MIN_SUPPORT]


def swapped_arguments(
    graph: Graph, node_tokens: NodeTokens, parse: WordParse
) -> Iterator[SwappedArguments]:
    """Yields each pair of a predicate's arguments that the sentence seems to swap.

    A pair is swapped if the model's edge predictor clearly prefers each argument's word in the
    other argument's role.
    """
    edges = [x for x in graph.edges if _ARGUMENT.fullmatch(x.role) and x.child in node_tokens]
    for a, b in itertools.combinations(edges, 2):
        nodes = (a.parent, a.child, b.child)
        if a.parent != b.parent or a.parent not in node_tokens or a.role == b.role:
            continue
        head, first, second = (node_tokens[node][0] for node in nodes)
        pairs = [(b.role, first), (a.role, second), (a.role, first), (b.role, second)]
        log_probs = (parse.role_log_prob(head, role, word) for role, word in pairs)
        known = [x for x in log_probs if x is not None]
        distinct = len({head, first, second}) == 3
        if distinct and len(known) == 4 and sum(known[:2]) - sum(known[2:]) > _SWAP_MARGIN:
            yield SwappedArguments(graph.word(a.parent), (a.role, b.role), nodes)
