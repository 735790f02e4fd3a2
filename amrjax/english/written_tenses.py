"""Checks that a sentence has the tenses that its graph's grammar gives its main clauses."""

from collections.abc import Sequence

from amrjax.english.aligner import Aligner
from amrjax.english.omissions import match_strings
from amrjax.graphs.grammar import GROUPS, Tags
from amrjax.graphs.graph import Graph
from amrjax.graphs.tenses import main_clauses

# The tagger gives these verbs no tense. Each can stand for the present, and some for the past.
_PAST_MODALS = frozenset("could might would should ought".split())
_MODALS = {"past": _PAST_MODALS, "present": _PAST_MODALS | {"can", "cannot", "ca", "may", "must"}}


def asked_tenses(graph: Graph) -> dict[int, str]:
    """Returns the tense of each main clause that has one."""
    clauses = main_clauses(graph) if graph.grammar else []
    return {node: x for node in clauses for x in graph.tags(node) if x in GROUPS["tense"]}


def unwritten_tenses(
    graph: Graph, words: Sequence[str], tags: Sequence[Tags], aligner: Aligner
) -> list[str]:
    """Returns each tense that a main clause should have and lacks, given its words' features.

    A clause whose own word has no tense, as in "was able to", may take it from any other word.
    """
    tenses = [{*own} & {*GROUPS["tense"]} for own in tags]
    own_words, lacking = match_strings(graph, words, aligner).own_words, []
    for node, tense in asked_tenses(graph).items():
        own = set[str]().union(*(tenses[word] for word in own_words.get(node, ())))
        has_a_modal = any(word.lower() in _MODALS.get(tense, ()) for word in words)
        if tense not in (own or set[str]().union(*tenses)) and (own or not has_a_modal):
            lacking.append(tense)
    return [*dict.fromkeys(lacking)]
