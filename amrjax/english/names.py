"""Checks that a sentence has its graph's names and numbers, and restores letters that T5 lacks."""

import re
from collections import defaultdict

from amrjax.english.known_words import KnownWords
from amrjax.english.matching import fold, has_initials_or_adjective
from amrjax.english.omissions import expected_content, match_strings, whole_word_pattern
from amrjax.english.tokens import words_of
from amrjax.english.word_lists import CLOSED_CLASS
from amrjax.graphs.content import Content, contents
from amrjax.graphs.graph import Graph

_OFTEN_IN_WORDS = re.compile(r"\d|1[012]|\d+000")  # As `twelve` and `2.5 million`.
_OFTEN_WITH_COMMAS = re.compile(r"[1-9][0-9]{4,20}")


def required_names(graph: Graph, with_numbers: bool = True) -> list[Content]:
    """Returns the names and numbers that a sentence must contain, each spelling once.

    Months are left out, because they are numbers in AMR but words in English.
    """
    months = {edge.child for edge in graph.edges if edge.role == ":month"}
    kinds = ("name", "number") if with_numbers else ("name",)
    items = (x for x in expected_content(graph) if x.kind in kinds and {*x.nodes} - months)
    return list({item.text: item for item in items}.values())


def missing_names(
    graph: Graph, text: str, vocabulary: KnownWords, with_numbers: bool = True
) -> list[str]:
    """Returns the required names and numbers that are not in the text.

    A label that was seen in training, or a small or round number, need not appear verbatim: any
    wording that string matching accepts will do. Other names may appear as initials or adjectives.
    """

    def is_verbatim(label: str) -> bool:
        spellings = [label, vocabulary.respell(label)]
        spellings += [f"{int(label):,}"] if _OFTEN_WITH_COMMAS.fullmatch(label) else []
        return any(whole_word_pattern(x).search(text) for x in spellings)

    absent = [item for item in required_names(graph, with_numbers) if not is_verbatim(item.text)]
    if not absent:
        return []
    words = words_of(text)
    missing = match_strings(graph, words, vocabulary.aligner).missing

    def is_reworded(item: Content) -> bool:
        known = all(graph.word(node) in vocabulary.nodes for node in item.nodes)
        if known or _OFTEN_IN_WORDS.fullmatch(item.text):
            return item not in missing
        return item.kind == "name" and has_initials_or_adjective(item.text, words)

    return [item.text for item in absent if not is_reworded(item)]


def restore_spelling(graph: Graph, text: str, vocabulary: KnownWords) -> str:
    """Returns the text with each transliterated node label put back in its original spelling.

    T5 writes `Lodz` for `Łódź`, for example, because its vocabulary lacks those letters. A
    transliteration is left alone if it could also stand for another label or for a closed-class
    word.
    """
    labels = defaultdict(set)
    items = contents(graph)
    for label in {x.text for x in items} | {graph.word(n) for x in items for n in x.nodes}:
        labels[vocabulary.respell(label)].add(label)
    originals = {x: min(same) for x, same in labels.items() if len(same) == 1 and same != {x}}
    originals = {x: label for x, label in originals.items() if fold(x) not in CLOSED_CLASS}
    pattern = "|".join(
        whole_word_pattern(x).pattern for x in sorted(originals, key=len, reverse=True)
    )
    return re.sub(pattern, lambda match: originals[match[0]], text) if originals else text


def misspelled_names(graph: Graph, text: str, vocabulary: KnownWords) -> list[str]:
    """Returns the names that the text lacks and that the subword vocabulary cannot spell.

    `text` should already have been through `restore_spelling`.
    """
    names = (item.text for item in required_names(graph))
    return [
        x for x in names if vocabulary.respell(x) != x and not whole_word_pattern(x).search(text)
    ]
