"""Finds sentences whose automatically parsed graph has a wrong name, number or negation.

A model that trains on such a pair learns to change names and numbers.
"""

import itertools
import re

from amrjax.english.aligner import Aligner
from amrjax.english.matching import fold, has_initials_or_adjective
from amrjax.english.omissions import match_strings
from amrjax.english.word_lists import NEGATIONS
from amrjax.graphs.content import Content, contents
from amrjax.graphs.example import Example

_OFTEN_REWORDED = re.compile(r"-?\d|1[012]|.*[:/].*")  # As `a`, `fourth`, `dozens` and `6 p.m.`
_MAY_BE_SAID_WITH_NOT = NEGATIONS | {"-", "amr-unknown", "instead-of", "request-confirmation"}


def contradicts_its_graph(example: Example) -> bool:
    """Returns whether the sentence lacks a name or a number of its graph, or lower-cases a name."""
    graph, text = example.graph, example.target or ""
    assert graph is not None
    labels = [x for x in filter(_must_appear, contents(graph)) if not _is_written(x, text)]
    if not labels:
        return False
    words = [text[start:end] for start, end in example.tokens]
    matched = Aligner().match(graph, [fold(word) for word in words])

    def is_wrong(label: Content) -> bool:
        is_matched = all(node in matched for node in label.nodes)
        if label.kind == "number":
            return not is_matched
        return label.text.lower() in text or not (
            is_matched or has_initials_or_adjective(label.text, words)
        )

    return any(map(is_wrong, labels))


def miscounts_negations(example: Example) -> bool:
    """Returns whether only one of a sentence and its graph has a negation, by string matching."""
    graph, words = example.graph, [fold(word) for word in example.words()]
    assert graph is not None
    if not any(item.kind == "negation" for item in contents(graph)):
        is_implied = not {*graph.words()}.isdisjoint(_MAY_BE_SAID_WITH_NOT)
        pairs = itertools.pairwise([*words, ""])
        return not is_implied and any(
            x in ("not", "n't", "never") and y != "only" for x, y in pairs
        )
    return any(x.kind == "negation" for x in match_strings(graph, words, Aligner()).missing)


def _must_appear(label: Content) -> bool:
    return label.kind == "name" or (
        label.kind == "number" and not _OFTEN_REWORDED.fullmatch(label.text)
    )


def _is_written(label: Content, text: str) -> bool:
    return label.kind == "name" and label.text in text
