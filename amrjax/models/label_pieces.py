"""Tracks how much of each node label, subword by subword, a hypothesis has output so far.

The copy mechanism uses this, and so does the beam-search constraint that requires names.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Float, Int


class LabelState(NamedTuple):
    """How much of each node label a hypothesis has output so far.

    Attributes:
        matched: How many of the label's first subwords the hypothesis now ends with.
        completions: How many times it has written the whole label.
        just_completed: Whether its last subword completed the label.
    """

    matched: Int[Array, "batch queries label_pieces"]
    completions: Int[Array, "batch queries label_pieces"]
    just_completed: Bool[Array, "batch queries label_pieces"]


class LabelPieces(NamedTuple):
    """The subwords of a batch's node labels: the four columns that `encode_labels` returns.

    Each label is indexed by the row of its first subword.
    """

    ids: Int[Array, "batch 1 label_pieces"]
    lengths: Int[Array, "batch 1 label_pieces"]
    occurrences: Int[Array, "batch 1 label_pieces"]
    values: Int[Array, "batch 1 label_pieces"]

    @classmethod
    def of(cls, table: Int[ArrayLike, "batch label_pieces 4"]) -> "LabelPieces":
        """Splits a padded batch of arrays from `encode_labels` into their four columns."""
        return cls(*jnp.unstack(jnp.asarray(table)[:, None], axis=-1))

    def initial_state(self, beam: int) -> LabelState:
        """Returns the label-matching state of empty hypotheses, with no label begun."""
        zeros = jnp.repeat(jnp.zeros_like(self.ids), beam, 1)
        return LabelState(zeros, zeros, zeros > 0)

    def next_ids(self, state: LabelState) -> Int[Array, "batch queries label_pieces"]:
        """Returns, for each node label, the subword that would begin or continue it."""
        return jnp.take_along_axis(self.ids, jnp.arange(self.ids.shape[-1]) + state.matched, -1)

    def is_written(self, state: LabelState) -> Bool[Array, "batch queries label_pieces"]:
        """Returns whether each hypothesis already contains each node label in full."""
        return state.completions >= self.occurrences

    def advance(self, state: LabelState, piece: Int[Array, "batch queries"]) -> LabelState:
        """Updates how much of each node label is matched, after one more output subword."""
        piece, is_label = piece[..., None], self.lengths > 0
        continues = piece == self.next_ids(state)
        matched = is_label * jnp.where(continues, state.matched + 1, piece == self.ids)
        completed = is_label & (matched == self.lengths)
        return LabelState(matched * ~completed, state.completions + completed, completed)

    def states_before(self, sentences: Int[Array, "batch target"]) -> LabelState:
        """Returns how much of each node label has been output before each target position.

        This is for teacher forcing, so the `queries` axis runs over positions and not hypotheses.
        """
        _, states = jax.lax.scan(
            lambda state, piece: (self.advance(state, piece), state),
            self.initial_state(1),
            sentences.T[..., None],
        )
        return jax.tree.map(lambda x: x[:, :, 0].swapaxes(0, 1), states)


def sum_by_piece(
    values: Array, pieces: Int[Array, "batch queries entries"], size: int
) -> Float[Array, "batch queries size"]:
    """Sums the values by subword id, into an array over a vocabulary of `size` subwords."""
    rows, queries = jnp.ogrid[: len(pieces), : pieces.shape[1]]
    total = jnp.zeros((*pieces.shape[:2], size))
    return total.at[rows[..., None], queries[..., None], pieces].add(values)
