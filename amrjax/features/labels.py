"""Encodes node labels as subwords, for the copy mechanism and for constrained beam search."""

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
    """Encodes node labels as one array, with a row for each subword of each label.

    A row is (subword id, label length, occurrence, value), and the last three columns are set only
    in a label's first row. `occurrence` is n for the nth of several equal labels, which counts as
    written once the sentence has it n times. `value` is the number given with the label: an encoder
    position for the copy mechanism, or a penalty for constrained search.
    """
    rows, seen = [], Counter[str]()
    for label, value in labels:
        if ids := pieces.encode(label):
            seen[label] += 1
            rows += [(ids[0], len(ids), seen[label], value), *((x, 0, 0, 0) for x in ids[1:])]
    return np.array(rows, np.int32).reshape(-1, 4)


def copyable(graph: Graph) -> list[Content]:
    """Returns the graph's concepts, names and numbers, which the decoder may copy."""
    return [item for item in contents(graph) if item.kind != "negation"]


def stem_ends(text: str, graph: Graph) -> list[int]:
    """Returns the character offsets at which a node label ends partway through a word.

    The tokeniser splits words at these offsets, so that `drawing` becomes a copy of the label
    `draw`, followed by `ing`.
    """
    stems = {item.text for item in copyable(graph) if len(item.text) >= _SHORTEST_STEM}
    either = "|".join(map(re.escape, sorted(stems, key=lambda stem: (-len(stem), stem))))
    words = re.finditer(rf"(?<![^ ])({either})([^\W\d_]{{0,{_LONGEST_ENDING}}})\b", text)
    return [word.end(1) for word in words if word[1] and word[2]]
