"""Labels spelled in pieces, for a decoder to copy or for search to insist on."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
from jaxtyping import Int

from amrjax.features.pieces import Pieces
from amrjax.graphs.content import Content, contents
from amrjax.graphs.graph import Graph

_SHORTEST_STEM, _LONGEST_ENDING = 3, 4


def spell(labels: Iterable[tuple[str, int]], pieces: Pieces) -> Int[np.ndarray, "letters 4"]:
    """The pieces of (label, mark) pairs end to end, as rows of (piece, size, quota, mark).

    Only a label's first row has the last three. The nth of equal labels has a quota of n: it counts
    as written once the sentence has it that often. What a mark means is up to the caller.
    """
    rows, seen = [], Counter[str]()
    for label, mark in labels:
        if ids := pieces.encode(label):
            seen[label] += 1
            rows += [(ids[0], len(ids), seen[label], mark), *((x, 0, 0, 0) for x in ids[1:])]
    return np.array(rows, np.int32).reshape(-1, 4)


def copyable(graph: Graph) -> list[Content]:
    return [item for item in contents(graph) if item.kind != "negation"]


def stem_ends(text: str, graph: Graph) -> list[int]:
    """Where a label ends inside a word. Cut there, `drawing` is a copy of `draw`, and `ing`."""
    stems = {item.text for item in copyable(graph) if len(item.text) >= _SHORTEST_STEM}
    either = "|".join(map(re.escape, sorted(stems, key=lambda stem: (-len(stem), stem))))
    words = re.finditer(rf"(?<![^ ])({either})([^\W\d_]{{0,{_LONGEST_ENDING}}})\b", text)
    return [word.end(1) for word in words if word[1] and word[2]]
