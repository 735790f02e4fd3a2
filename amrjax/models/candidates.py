"""The subwords among which a step of search chooses: all of them, or each input's shortlist."""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Float, Int

from amrjax.features.pieces import PAD
from amrjax.models.label_pieces import sum_by_piece
from amrjax.models.ops.matmul import matmul
from amrjax.models.ops.step_kernel import StepKernel


class Candidates(NamedTuple):
    """Says which subword or symbol each column of a step's scores stands for.

    Attributes:
        ids: Each column's id. Symbols have the last columns, in their order.
        columns: Each id's column. It is None if every id is its own column.
    """

    ids: Int[Array, "#batch 1 columns"]
    columns: Int[Array, "batch pieces"] | None = None

    @classmethod
    def all(cls, size: int) -> "Candidates":
        """Returns the whole of a vocabulary."""
        return cls(jnp.arange(size)[None, None])

    def ids_of(self, columns: Int[Array, "batch beam"]) -> Int[Array, "batch beam"]:
        """Returns the ids that some columns stand for."""
        return columns if self.columns is None else jnp.take_along_axis(self.ids[:, 0], columns, 1)

    def sum(
        self, values: Array, ids: Int[Array, "batch beam entries"]
    ) -> Float[Array, "batch beam columns"]:
        """Sums the values by id, into the ids' columns. An id without one counts as padding."""
        if self.columns is not None:
            ids = jnp.take_along_axis(self.columns[:, None], ids, -1)
        return sum_by_piece(values, ids, self.ids.shape[-1])


class ShortlistIds(NamedTuple):
    """A batch's ids from `features/shortlist.py`. Each input's own are padded."""

    common: Int[ArrayLike, " common"]
    own: Int[ArrayLike, "batch own"]


class OwnSubwords(NamedTuple):
    """Each input's own rows of the output layer, and the candidates that they are part of."""

    rows: Float[Array, "batch own width"]
    is_padding: Bool[Array, "batch 1 own"]
    candidates: Candidates

    @classmethod
    def of(cls, shortlist: ShortlistIds, output: StepKernel, symbols: int) -> "OwnSubwords":
        """Takes a batch's rows from the whole output layer."""
        own, subwords = jnp.asarray(shortlist.own), len(output.values)
        parts = (jnp.asarray(shortlist.common), own, subwords + jnp.arange(symbols))
        ids = jnp.concatenate([jnp.broadcast_to(x, (len(own), x.shape[-1])) for x in parts], 1)
        places = jnp.where(ids == PAD, PAD, jnp.arange(ids.shape[1]))  # It is the first column.
        columns = jnp.full((len(own), subwords + symbols), PAD)
        columns = columns.at[jnp.arange(len(own))[:, None], ids].set(places)
        rows = output.take(own).restored()
        return cls(rows, (own == PAD)[:, None], Candidates(ids[:, None], columns))

    def logits(self, states: Float[Array, "batch beam width"]) -> Float[Array, "batch beam own"]:
        """Returns the scores of each input's own subwords."""
        logits = matmul(self.rows, states.mT, self.rows.dtype.name).mT
        return jnp.where(self.is_padding, -jnp.inf, logits)
