"""The constraint under which a parser's names and constants are copied from its sentence."""

import enum
from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jaxtyping import Array, Bool, Int

from amrjax.decoding.constraints import Constraint, Prefixes, Scores
from amrjax.decoding.shapes import round_up
from amrjax.features.buckets import Bucket
from amrjax.features.pieces import END

Mode = enum.IntEnum("Mode", "ELSEWHERE WORDS VALUE", start=0)
"""Whether a hypothesis is writing the words of a name or a string, or one value."""
_ROWS_FOR_A_SUBWORD = 4
_PER_NAT = 4_096  # One sum holds both a count of anchors, which is less than this, and a reward.


class PointingState(NamedTuple):
    """What the constraint knows of each hypothesis.

    Attributes:
        mode: Its `Mode`.
        cursors: The rows of the table that may come next.
        is_whole: Whether it has just finished an anchor.
        used: The last rows of the anchors that it has written.
    """

    mode: Int[Array, "batch beam"]
    cursors: Bool[Array, "batch beam rows"]
    is_whole: Bool[Array, "batch beam"]
    used: Bool[Array, "batch beam rows"]


class PointAtAnchors(Constraint):
    """Lets a constant be only one of the input's anchors, and penalises the anchors left over.

    It is used together with `GraphGrammar`, which says where a constant may stand.

    Attributes:
        tables: Each input's anchors, from `features.anchor_table.encode_anchors`.
        word_markers: The ids after which words follow.
        value_marker: The id after which a value follows.
        subwords: The number of subwords. Larger ids are symbols.
    """

    tables: Any
    word_markers: tuple[int, ...] = struct.field(pytree_node=False)
    value_marker: int = struct.field(pytree_node=False)
    subwords: int = struct.field(pytree_node=False)

    def for_batch(self, bucket: Bucket) -> Self:
        own = [self.tables[index] for index in bucket.members]
        size = round_up(max(map(len, own)), _ROWS_FOR_A_SUBWORD * bucket.lengths.source)
        padded = np.zeros((bucket.rows, size, own[0].shape[1]), np.int32)
        for row, table in enumerate(own):
            padded[row, : len(table)] = table
        return self.replace(tables=padded)

    def for_rows(self, rows: Int[Array, " rows"]) -> Self:
        return self.replace(tables=jnp.asarray(self.tables)[rows])

    def required_ids(self, index: int) -> list[int]:
        return self.tables[index][:, 0].tolist()

    def initial_state(self, shape: tuple[int, int, int]) -> PointingState:
        nowhere = jnp.zeros((*shape[:2], self.tables.shape[1]), bool)
        return PointingState(jnp.zeros(shape[:2], jnp.int32), nowhere, nowhere[..., 0], nowhere)

    def adjust(self, scores: Scores, state: PointingState, prefixes: Prefixes) -> Scores:
        ids, left, starts_word, starts_value, penalties = self._columns
        room = (prefixes.limits - 1 - prefixes.position)[:, None, None]  # The end token needs one.
        cursors, pieces = state.cursors & (left <= room), prefixes.candidates.ids
        gains = cursors * (1 + _PER_NAT * penalties * ~state.used)
        sums = prefixes.candidates.sum(gains, jnp.broadcast_to(ids, gains.shape))
        may_leave = state.is_whole[..., None] & ((pieces >= self.subwords) | (pieces == END))
        is_allowed = (state.mode == Mode.ELSEWHERE)[..., None] | (sums > 0) | may_leave
        for markers, starts in [
            (self.word_markers, starts_word),
            ([self.value_marker], starts_value),
        ]:
            one_fits = jnp.any((starts > 0) & (left < room), -1, keepdims=True)
            is_allowed &= one_fits | ~jnp.isin(pieces, jnp.array(markers))
        rewards = jnp.floor(sums / _PER_NAT)  # `//` on floats is many times slower on a CPU.
        return jnp.where(is_allowed, scores + rewards, -jnp.inf)

    def advance(self, state: PointingState, chosen: Int[Array, "batch beam"]) -> PointingState:
        ids, left, starts_word, starts_value, _ = self._columns
        opens_words = jnp.isin(chosen, jnp.array(self.word_markers))
        opens_value = chosen == self.value_marker
        mode = jnp.select(
            [opens_words, opens_value, chosen >= self.subwords],
            [Mode.WORDS, Mode.VALUE, Mode.ELSEWHERE],
            state.mode,
        )
        matched = state.cursors & (ids == chosen[..., None])
        is_whole = jnp.any(finished := matched & (left == 1), -1)
        needs_word = opens_words | (is_whole & (mode == Mode.WORDS))
        cursors = jnp.roll(matched & (left > 1), 1, -1)
        cursors |= needs_word[..., None] & (starts_word > 0)
        cursors |= opens_value[..., None] & (starts_value > 0)
        return PointingState(mode, cursors, is_whole, state.used | finished)

    def penalty(self, state: PointingState) -> Int[Array, "batch beam"]:
        return jnp.sum(self._columns[-1] * ~state.used, -1)

    @property
    def _columns(self) -> tuple[jax.Array, ...]:
        """Each column of the tables, with an axis for the beam."""
        return tuple(jnp.moveaxis(jnp.asarray(self.tables)[:, None], -1, 0))
