"""Turns a training graph into a parser's target, whose constants are the words of its sentence.

`:quant 4700000` becomes `:quant "4.7 million"`, and a date in digits becomes one constant.
`placing.py` is the inverse.
"""

import re
from decimal import Decimal
from typing import NamedTuple

from amrjax.english.anchors import UNSPELLED_CONSTANTS, Anchor, Anchors
from amrjax.english.matching import fold
from amrjax.graphs.graph import Edge, Graph

_DECIMAL, _CLOCK = re.compile(r"-?\d+(\.\d+)?"), re.compile(r"(\d\d?):(\d\d)(:00)?")


class Anchored(NamedTuple):
    """A graph in the form that an anchored parser writes.

    Attributes:
        graph: The graph. A constant that the sentence lacks is left as it was.
        contradicts: Whether it has such a constant, or lacks one of the sentence's values.
    """

    graph: Graph
    contradicts: bool


def anchor_graph(graph: Graph, anchors: Anchors) -> Anchored:
    """Returns a graph with each constant replaced by the text that points at it."""
    nodes, quoted, edges = list(graph.nodes), set(graph.quoted), list[Edge]()
    by_folded = {fold(x.label): text for text, own in anchors.words.items() for x in own}
    by_folded |= {fold(text): text for text in anchors.words}
    placed, is_invented = set[tuple[int, str]](), False
    for edge in graph.edges:
        parent, role, child, _ = edge
        if child in graph.literals:
            label, is_name = graph.nodes[child], graph.nodes[parent] == "name"
            if not is_name and (text := _value_text(label, role, anchors, placed)):
                if (parent, text) in placed and role in (":day", ":month", ":year"):
                    continue  # The date's first part has written it all.
                nodes[child] = text
                placed.add((parent, text))
                quoted.discard(child)
            elif is_name or label not in UNSPELLED_CONSTANTS:
                words = [x if x in anchors.words else by_folded.get(fold(x)) for x in label.split()]
                is_invented |= None in words or not words
                nodes[child] = label if None in words else " ".join(filter(None, words))
                placed.update((parent, word) for word in words if word)
                quoted.add(child)
        if parent != child:
            edges.append(edge)
    written = {text for _, text in placed}
    is_incomplete = any(x in anchors.required for x in anchors.values.keys() - written)
    anchored = Graph(tuple(nodes), tuple(edges), graph.literals, frozenset(quoted))
    return Anchored(anchored, is_invented or is_incomplete)


def _value_text(label: str, role: str, anchors: Anchors, placed: set[tuple[int, str]]) -> str:
    """Returns the text of a value that has this constant, best one that is not yet placed."""
    texts = [text for text, (first, *_) in anchors.values.items() if _has(first, role, label)]
    used = {text for _, text in placed}
    return min(texts, key=lambda x: (x in used, x not in anchors.required), default="")


def _has(anchor: Anchor, role: str, label: str) -> bool:
    assert anchor.value is not None
    is_date = anchor.value.kind == "date"
    return any(
        canonical(constant) == canonical(label) and (own == role or not is_date)
        for own, constant in anchor.value.attributes
    )


def canonical(constant: str) -> object:
    """Returns what equal constants have in common, such as `4.50` and `4.5`."""
    if clock := _CLOCK.fullmatch(constant):
        return int(clock[1]), int(clock[2])
    return Decimal(constant) if _DECIMAL.fullmatch(constant) else constant
