"""The embedding table, which can also serve as the output layer."""

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Float, Integer

from amrjax.features.pieces import UNKNOWN
from amrjax.models.ops.dropout import keep_mask
from amrjax.models.ops.matmul import project


class Embedding(nn.Module):
    """An embedding table. Its vectors are multiplied by `scale`, by default sqrt(width)."""

    rows: int
    width: int
    dtype: str = "float32"
    scale: float | None = None

    def setup(self) -> None:
        shape = (self.rows, self.width)
        self.table = self.param("table", nn.initializers.normal(self.width**-0.5), shape)

    def __call__(
        self, ids: Integer[Array, "*shape"], word_dropout: float = 0.0
    ) -> Float[Array, "*shape width"]:
        """Returns the embeddings of the ids.

        In training, each id is replaced by the unknown token with probability `word_dropout`.
        """
        if word_dropout and self.has_rng("dropout"):
            ids = jnp.where(
                keep_mask(self.make_rng("dropout"), ids.shape, word_dropout), ids, UNKNOWN
            )
        return self.table[ids] * (self.width**0.5 if self.scale is None else self.scale)

    def logits(self, states: Float[Array, "*shape width"]) -> Float[Array, "*shape rows"]:
        """Returns the dot product of each state with each row of the table."""
        return project(states, self.table, self.dtype, transposed=True)


def embed_with_symbols(
    pieces: Embedding,
    symbols: Embedding | None,
    ids: Integer[Array, "*shape"],
    dropout: float = 0.0,
) -> Float[Array, "*shape width"]:
    """Embeds ids of subwords and of symbols, whose ids follow those of the subwords.

    Symbols have a table of their own, so that they are trained even where subwords are frozen.
    """
    if symbols is None or not symbols.rows:
        return pieces(ids, dropout)
    is_symbol = ids >= pieces.rows
    of_symbols = symbols(is_symbol * (ids - pieces.rows))
    return jnp.where(is_symbol[..., None], of_symbols, pieces(ids * ~is_symbol, dropout))
