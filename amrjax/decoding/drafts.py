"""A beam-search constraint that keeps each sentence close to a draft of it."""

from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from amrjax.decoding.constraints import Constraint, Prefixes, Scores
from amrjax.decoding.results import WeightedPieces
from amrjax.decoding.shapes import round_up
from amrjax.features.buckets import Bucket
from amrjax.features.pieces import END, PAD

Credits = Float[Array, "batch beam prefixes"]
_NEVER = 1e3  # The cost of an insertion in a draft's padding.


class FollowDrafts(Constraint):
    """Rewards a hypothesis for each subword of its draft that it writes in the draft's order.

    A subword that is written earns its weight, and one that is passed over loses its weight. Any
    other subword has the insertion cost of its place. As in the computation of an edit distance,
    the state has the best credit of the hypothesis against each prefix of the draft. An unfinished
    hypothesis gets the best of those credits, and a finished one gets that of the whole draft.

    Attributes:
        drafts: Each input's draft. In a batch, it is one `WeightedPieces` of padded arrays.
    """

    drafts: Any

    def for_batch(self, bucket: Bucket) -> Self:
        own = [self.drafts[index] for index in bucket.members]
        shape = bucket.rows, round_up(max(len(x.ids) for x in own), bucket.lengths.nodes)
        ids, weights = np.full(shape, PAD, np.int32), np.zeros(shape, np.float32)
        costs = np.full((shape[0], shape[1] + 1), _NEVER, np.float32)
        for row, draft in enumerate(own):
            end = len(draft.ids)
            ids[row, :end], weights[row, :end], costs[row, : end + 1] = draft
        return self.replace(drafts=WeightedPieces(ids, weights, costs))  # type: ignore[arg-type]

    def for_rows(self, rows: Int[Array, " rows"]) -> Self:
        return self.replace(drafts=jax.tree.map(lambda x: jnp.asarray(x)[rows], self.drafts))

    def initial_state(self, shape: tuple[int, int, int]) -> Credits:
        return jnp.repeat(-self._totals, shape[1], 1)

    def adjust(self, scores: Scores, state: Credits, prefixes: Prefixes) -> Scores:
        best, (rows, beams) = state.max(-1, keepdims=True), jnp.ogrid[: len(state), : len(state[0])]
        gains = state[..., :-1] + self.drafts.weights[:, None] - best
        places = rows[..., None], beams[..., None], self.drafts.ids[:, None]
        inserted = self._after_insertion(state).max(-1, keepdims=True) - best
        changes = jnp.broadcast_to(inserted, scores.shape).at[places].max(gains)
        return scores + changes.at[..., END].set(state[..., -1] - best[..., 0])

    def advance(self, state: Credits, chosen: Int[Array, "batch beam"]) -> Credits:
        is_written = self.drafts.ids[:, None] == chosen[..., None]
        written = jnp.where(is_written, state[..., :-1] + self.drafts.weights[:, None], -jnp.inf)
        credits = self._after_insertion(state).at[..., 1:].max(written)
        credits = jax.lax.cummax(credits + self._totals, 2) - self._totals  # Passing over the rest.
        return jnp.where(chosen[..., None] == END, state[..., -1:], credits)

    def penalty(self, state: Credits) -> Float[Array, "batch beam"]:
        return self._totals[..., -1] - state.max(-1)

    def _after_insertion(self, state: Credits) -> Credits:
        return state - self.drafts.insertion_costs[:, None]

    @property
    def _totals(self) -> Float[Array, "batch 1 prefixes"]:
        """The weight of each prefix of the draft, from the empty one to the whole."""
        return jnp.pad(self.drafts.weights, ((0, 0), (1, 0))).cumsum(1)[:, None]
