"""Checks a candidate's words against the source's. This catches errors that the parser made too."""

from collections import Counter
from collections.abc import Iterator

from amrjax.english import wording
from amrjax.english.aligner import Aligner
from amrjax.english.gap_places import GapPlaces
from amrjax.english.omissions import match_strings
from amrjax.english.stated_values import StatedValues
from amrjax.english.tokens import words_of
from amrjax.english.value_checks import check_values
from amrjax.graphs.graph import Graph
from amrjax.graphs.modality import NEGATIVE_CONCEPTS


def count_negations(graph: Graph) -> int:
    """Counts a graph's `:polarity -`, and its concepts such as `nobody`."""
    roles = (edge.role for edge in graph.edges if graph.nodes[edge.child] == "-")
    return sum(x == ":polarity" for x in roles) + sum(x in NEGATIVE_CONCEPTS for x in graph.nodes)


def faults_of(text: str, source: GapPlaces, edited: Graph, aligner: Aligner) -> Iterator[str]:
    """Yields what a sentence has changed that the edit did not, each as the end of a sentence."""
    before, after = words_of(source.text), words_of(text)
    is_paraphrase = source.graph == edited
    if text == source.text or (is_paraphrase and not wording.is_reworded(before, after)):
        yield "does not differ from the source"
    if is_paraphrase and wording.small_words(after) != wording.small_words(before):
        yield "changes an article or a preposition"
    if wording.is_miswritten(before, after):
        yield "lacks its capital, or repeats a word or a punctuation mark"
    old, new = check_values(source.graph, source.text), check_values(edited, text)
    yield from (f"lacks {x!r}" for x in new.missing if x not in old.missing)
    yield from (f"adds {x!r}" for x in new.invented if x not in old.invented)
    yield from _changed_key_words(text, source, edited, aligner)
    in_graph = count_negations(edited) - count_negations(source.graph)
    in_words = wording.count_negations(after) - wording.count_negations(before)
    lemmas = [{*wording.key_words(*x).values()} for x in ((before, after), (after, before))]
    may_be_an_affix = lemmas[0] != lemmas[1]
    if in_words != in_graph and not (in_graph and not in_words and may_be_an_affix):
        yield "does not have the graph's negations"


def _changed_key_words(
    text: str, source: GapPlaces, edited: Graph, aligner: Aligner
) -> Iterator[str]:
    before, after = words_of(source.text), words_of(text)
    parse, matches = source.graph, match_strings(edited, after, aligner)
    # A word that holds a negation, as `unhappy` does, goes with it, and another may come.
    affirmed = _negated_labels(parse) - _negated_labels(edited)
    gone, fresh = (
        Counter(a.nodes) - Counter(b.nodes) for a, b in [(parse, edited), (edited, parse)]
    )
    stated = StatedValues(text)
    constants = {edited.nodes[n] for n in edited.literals if edited.nodes[n] in fresh} - {"-"}
    for item in (x for x in matches.missing if x.kind != "number"):  # `check_values` has those.
        if any(edited.nodes[node] in fresh for node in item.nodes):
            yield f"lacks the {item.kind} {item.text!r}"
    old_nodes = (n for n, x in enumerate(parse.nodes) if x in gone + affirmed)
    own_words = (source.of_constant(n) if n in parse.literals else source.own(n) for n in old_nodes)
    may_go = set[int]().union(*own_words)
    new_nodes = (n for n in matches.node_words if edited.nodes[n] in fresh + affirmed)
    may_come = {token for node in new_nodes for token in matches.node_words[node]}
    may_come = may_come.union(*(x for constant in constants for x in stated.tokens_of(constant)))
    old, new = wording.key_words(before, after), wording.key_words(after, before)
    for verb, words, own, other, excused in [
        ("lacks", before, old, new, may_go),
        ("adds", after, new, old, may_come),
    ]:
        extra = Counter(x for n, x in own.items() if n not in excused) - Counter(other.values())
        yield from (f"{verb} {words[n]!r}" for n, x in own.items() if x in extra)


def _negated_labels(graph: Graph) -> Counter[str]:
    return Counter(graph.nodes[x.parent] for x in graph.edges if graph.nodes[x.child] == "-")
