"""Follows how much of each label a sentence has spelled. Copying and required names build on it."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Float, Int


class Progress(NamedTuple):
    """Of each label: its pieces just matched, the times it was written, and if it just ended."""

    matched: Int[Array, "batch queries letters"]
    times: Int[Array, "batch queries letters"]
    ended: Bool[Array, "batch queries letters"]


class Spellings(NamedTuple):
    """The columns that `features.spellings.spell` makes. A label stands at its first letter."""

    pieces: Int[Array, "batch 1 letters"]
    sizes: Int[Array, "batch 1 letters"]
    quotas: Int[Array, "batch 1 letters"]
    marks: Int[Array, "batch 1 letters"]

    @classmethod
    def of(cls, table: Int[ArrayLike, "batch letters 4"]) -> "Spellings":
        return cls(*jnp.unstack(jnp.asarray(table)[:, None], axis=-1))

    def start(self, beam: int) -> Progress:
        zeros = jnp.repeat(jnp.zeros_like(self.pieces), beam, 1)
        return Progress(zeros, zeros, zeros > 0)

    def offered(self, progress: Progress) -> Int[Array, "batch queries letters"]:
        """The piece that would take each label further."""
        letters = jnp.arange(self.pieces.shape[-1]) + progress.matched
        return jnp.take_along_axis(self.pieces, letters, -1)

    def written(self, progress: Progress) -> Bool[Array, "batch queries letters"]:
        return progress.times >= self.quotas

    def advance(self, progress: Progress, piece: Int[Array, "batch queries"]) -> Progress:
        piece, real = piece[..., None], self.sizes > 0
        goes_on = piece == self.offered(progress)
        matched = real * jnp.where(goes_on, progress.matched + 1, piece == self.pieces)
        ended = real & (matched == self.sizes)
        return Progress(matched * ~ended, progress.times + ended, ended)

    def along(self, sentences: Int[Array, "batch queries length"]) -> tuple[Progress, Progress]:
        """After whole sentences, and before each of their positions, on a new first axis."""
        return jax.lax.scan(
            lambda progress, piece: (self.advance(progress, piece), progress),
            self.start(sentences.shape[1]),
            jnp.moveaxis(sentences, -1, 0),
        )


def by_piece(
    values: Array, pieces: Int[Array, "batch queries letters"], size: int
) -> Float[Array, "batch queries size"]:
    """For each of `size` pieces, the sum of the values that stand beside it."""
    rows, queries = jnp.ogrid[: len(pieces), : pieces.shape[1]]
    total = jnp.zeros((*pieces.shape[:2], size))
    return total.at[rows[..., None], queries[..., None], pieces].add(values)
