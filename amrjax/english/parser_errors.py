"""Finds sentences whose automatically parsed graph has a wrong name or number.

A model that trains on such a pair learns to change names and numbers.
"""

import re

from amrjax.english.aligner import Aligner
from amrjax.english.matching import fold, has_initials_or_adjective
from amrjax.graphs.content import Content, contents
from amrjax.graphs.example import Example

_OFTEN_REWORDED = re.compile(r"-?\d|1[012]|.*[:/].*")  # As `a`, `fourth`, `dozens` and `6 p.m.`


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


def _must_appear(label: Content) -> bool:
    return label.kind == "name" or (
        label.kind == "number" and not _OFTEN_REWORDED.fullmatch(label.text)
    )


def _is_written(label: Content, text: str) -> bool:
    return label.kind == "name" and label.text in text
