"""The relation embeddings of a large graph, which are looked up a few rows at a time.

All at once, those of 3,000 subwords would take over a gigabyte.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Integer

from amrjax.features.relations import NO_RELATION

MOST_POSITIONS_AT_ONCE = 512
_QUERIES_AT_ONCE = 32


class PairRelations(NamedTuple):
    """The relation of each pair of positions, as the rows of a table that add up to it."""

    rows: Integer[Array, "batch queries keys parts"]
    table: Float[Array, "relations relation"]

    def embedded(self) -> Float[Array, "batch queries keys relation"]:
        """Returns every pair's embedding."""
        rows, table = jnp.asarray(self.rows, jnp.int32), self.table
        # An absent part points past the table, so that the gradient skips it. Most parts are
        # absent, and a GPU would otherwise queue them all to add zero to one row.
        parts = jnp.unstack(jnp.where(rows == NO_RELATION, len(table), rows), axis=-1)
        return jnp.asarray(sum(table.at[x].get(mode="fill", fill_value=0) for x in parts))


def normalise(relations: Float[Array, "*shape relation"]) -> Float[Array, "*shape relation"]:
    """Standardises relation embeddings. A gain or a bias would only merge into the layers' maps."""
    return jax.nn.standardize(relations, epsilon=1e-6)


def attend_in_blocks(
    queries: Float[Array, "batch queries heads depth"],
    relation_queries: Float[Array, "batch queries heads relation"],
    keys: Float[Array, "batch heads depth keys"],
    values: Float[Array, "batch heads keys depth"],
    relations: PairRelations,
    mask: Bool[Array, "batch keys"],
    bias: Float[Array, "heads queries keys"] | None,
) -> tuple[Float[Array, "batch queries heads depth"], Float[Array, "batch queries heads relation"]]:
    """Returns the attention-weighted values and relations of Eq. 2, for a few queries at a time."""

    def attend(position: Integer[Array, ""]) -> tuple[Array, Array]:
        own = relations._replace(rows=relations.rows[:, position, None])
        pairs = normalise(own.embedded()[:, 0])
        scores = jnp.einsum("bhd,bhdk->bhk", queries[:, position], keys)
        scores += jnp.einsum("bhr,bkr->bhk", relation_queries[:, position], pairs)
        scores += 0 if bias is None else bias[:, position]
        weights = jax.nn.softmax(scores, where=mask[:, None])
        return jnp.einsum("bhk,bhkd->bhd", weights, values), weights @ pairs

    positions = jnp.arange(queries.shape[1])
    of_values, of_relations = jax.lax.map(attend, positions, batch_size=_QUERIES_AT_ONCE)
    return of_values.swapaxes(0, 1), of_relations.swapaxes(0, 1)
