"""A sentence's anchors as the array that search reads."""

from collections.abc import Mapping

import numpy as np
from jaxtyping import Int

from amrjax.english.anchors import UNSPELLED_CONSTANTS, Anchors
from amrjax.features.pieces import Pieces


def encode_anchors(
    anchors: Anchors, pieces: Pieces, penalties: Mapping[str, int]
) -> Int[np.ndarray, "rows 5"]:
    """Returns a row for each subword of each distinct text that a constant may have.

    The columns are the subword; how many are left of its text; whether a word starts here; whether
    a value does; and, in a text's last row, the penalty in nats for leaving that text out.
    """
    rows, standalone = [], [*anchors.values, *UNSPELLED_CONSTANTS]
    for text in dict.fromkeys([*anchors.words, *standalone]):
        ids, starts = pieces.encode(text), (text in anchors.words, text in standalone)
        for n, piece in enumerate(ids):
            left = len(ids) - n
            penalty = penalties.get(text, 0) * (left == 1)
            rows.append((piece, left, starts[0] and not n, starts[1] and not n, penalty))
    return np.array(rows, np.int32)
