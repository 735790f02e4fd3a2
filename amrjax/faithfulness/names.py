"""The names and numbers that a sentence must hold, and putting back the letters that T5 lacks."""

import re
from collections import defaultdict

from amrjax.alignment import english
from amrjax.alignment.matching import fold
from amrjax.faithfulness.strings import (
    expected_content,
    has_initials_or_adjective,
    match_strings,
    whole_word_pattern,
)
from amrjax.features.pieces import Pieces
from amrjax.features.vocabulary import Vocabulary
from amrjax.graphs.content import Content, contents
from amrjax.graphs.graph import Graph
from amrjax.graphs.tokens import tokenise

_OFTEN_IN_WORDS = re.compile(r"\d|1[012]|\d{1,3}(000)+")


def required_names(graph: Graph) -> list[Content]:
    """Each spelling once. A month is a number in AMR, but not in English."""
    months = {edge.child for edge in graph.edges if edge.role == ":month"}
    found = (
        x for x in expected_content(graph) if x.kind in ("name", "number") and {*x.nodes} - months
    )
    return list({item.text: item for item in found}.values())


def missing_names(graph: Graph, text: str, vocabulary: Vocabulary) -> list[str]:
    """The required labels that are not in the text.

    One that training had, or a small or round number, may be worded as English words it.
    """
    absent = [
        item for item in required_names(graph) if not whole_word_pattern(item.text).search(text)
    ]
    absent = [
        x for x in absent if not whole_word_pattern(vocabulary.pieces.respell(x.text)).search(text)
    ]
    if not absent:
        return []
    words = [text[start:end] for start, end in tokenise(text)]
    missing = match_strings(graph, words, vocabulary.aligner).missing

    def is_reworded(item: Content) -> bool:
        known = all(graph.word(node) in vocabulary.nodes for node in item.nodes)
        if known or _OFTEN_IN_WORDS.fullmatch(item.text):
            return item not in missing
        return item.kind == "name" and has_initials_or_adjective(item.text, words)

    return [item.text for item in absent if not is_reworded(item)]


def restore_spelling(graph: Graph, text: str, pieces: Pieces) -> str:
    """With each label in place of its respelling, unless that could stand for something else."""
    labels = defaultdict(set)
    items = contents(graph)
    for label in {x.text for x in items} | {graph.word(n) for x in items for n in x.nodes}:
        labels[pieces.respell(label)].add(label)
    own = {x: min(same) for x, same in labels.items() if len(same) == 1 and same != {x}}
    own = {x: label for x, label in own.items() if fold(x) not in english.CLOSED_CLASS}
    either = "|".join(whole_word_pattern(x).pattern for x in sorted(own, key=len, reverse=True))
    return re.sub(either, lambda found: own[found[0]], text) if own else text


def misspelled_names(graph: Graph, text: str, pieces: Pieces) -> list[str]:
    """The names with letters that the pieces lack, which a restored text does not hold."""
    names = (item.text for item in required_names(graph))
    return [x for x in names if pieces.respell(x) != x and not whole_word_pattern(x).search(text)]
