"""Encodes a graph's labels as subwords, for the pointer to copy or for search to require."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
from jaxtyping import Int

from amrjax.features.pieces import Pieces
from amrjax.graphs.content import Content, contents
from amrjax.graphs.graph import Graph

_SHORTEST_STEM, _LONGEST_ENDING = 3, 4


def encode_labels(
    labels: Iterable[tuple[str, int]], pieces: Pieces
) -> Int[np.ndarray, "label_pieces 4"]:
    """Returns the subwords of all the labels, one to a row of (id, length, occurrence, value).

    The last three columns are set only in a label's first row. `occurrence` is n for the nth of
    several equal labels, which counts as written once the sentence has it n times. Each label
    comes with a `value`, which is a position for the pointer and a penalty for search.
    """
    rows, seen = [], Counter[str]()
    for label, value in labels:
        if ids := pieces.encode(label):
            seen[label] += 1
            rows += [(ids[0], len(ids), seen[label], value), *((x, 0, 0, 0) for x in ids[1:])]
    return np.array(rows, np.int32).reshape(-1, 4)


def copyable(graph: Graph) -> list[Content]:
    """Returns the concepts, names and numbers that a pointer may copy."""
    return [item for item in contents(graph) if item.kind != "negation"]


def stem_ends(text: str, graph: Graph) -> list[int]:
    """Returns the offsets at which a label of the graph ends inside a word of the text.

    Split there, `drawing` becomes a copy of the label `draw`, followed by `ing`.
    """
    stems = {item.text for item in copyable(graph) if len(item.text) >= _SHORTEST_STEM}
    either = "|".join(map(re.escape, sorted(stems, key=lambda stem: (-len(stem), stem))))
    words = re.finditer(rf"(?<![^ ])({either})([^\W\d_]{{0,{_LONGEST_ENDING}}})\b", text)
    return [word.end(1) for word in words if word[1] and word[2]]
