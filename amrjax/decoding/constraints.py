"""The interface for beam-search constraints, and two constraints that implement it.

One blocks repeated n-grams. The other makes the output include given node labels, such as names.
"""

from typing import Any, NamedTuple, Self

import jax.numpy as jnp
from flax import struct
from jaxtyping import Array, ArrayLike, Bool, Float, Int, Real

from amrjax.decoding.shapes import round_up
from amrjax.features.batch import collate
from amrjax.features.buckets import Bucket
from amrjax.models.candidates import Candidates
from amrjax.models.label_pieces import LabelPieces, LabelState

Scores = Float[Array, "batch beam pieces"]


class Prefixes(NamedTuple):
    """The unfinished hypotheses' subwords so far, and the log-probabilities of the next subword.

    `limits` has the most subwords that each input's hypotheses may have, with their end token.
    `candidates` says which subword each column of the scores is for.
    """

    pieces: Int[Array, "batch beam length"]
    position: Int[Array, ""]
    log_probs: Scores
    limits: Int[Array, " batch"]
    candidates: Candidates


class Constraint(struct.PyTreeNode):
    """The base class of beam-search constraints, which change the scores of the next subword.

    A constraint is an argument of the compiled search, and may keep a state for each hypothesis.
    The state is any tree of arrays that start with the axes (batch, beam), and search reorders it
    with the hypotheses.
    """

    def for_batch(self, bucket: Bucket) -> Self:
        """Returns this constraint, with any per-input data cut down to the inputs of one batch."""
        return self

    def for_rows(self, rows: Int[Array, " rows"]) -> Self:
        """Returns a batch's constraint for some of its rows. Override it with `for_batch`."""
        return self

    def required_ids(self, index: int) -> list[int]:
        """Returns the subwords that this constraint may ask of an input, for its shortlist."""
        return []

    def initial_state(self, shape: tuple[int, int, int]) -> Any:
        """Returns the state of empty hypotheses. `shape` is (batch, beam, length)."""
        return None

    def adjust(self, scores: Scores, state: Any, prefixes: Prefixes) -> Scores:
        """Returns the scores of the next subword after applying this constraint.

        `scores` already includes the changes made by earlier constraints.
        """
        raise NotImplementedError

    def advance(self, state: Any, chosen: Int[Array, "batch beam"]) -> Any:
        """Returns the state after each hypothesis has written its chosen subword."""
        return state

    def penalty(self, state: Any) -> Real[Array, "batch beam"] | int:
        """Returns the penalty that each hypothesis's score now includes.

        It affects the ranking in search, but is left out of the scores that search returns.
        """
        return 0


class NoRepeat(Constraint):
    """Forbids a hypothesis to write the same n-gram of subwords twice."""

    n: int = struct.field(pytree_node=False)

    def adjust(self, scores: Scores, state: None, prefixes: Prefixes) -> Scores:
        pieces, position = prefixes.pieces, prefixes.position
        ends = jnp.arange(pieces.shape[-1])
        repeats = jnp.broadcast_to((ends >= self.n - 1) & (ends < position), pieces.shape)
        for back in range(1, min(self.n, len(ends))):
            repeats &= jnp.roll(pieces, back, -1) == pieces[:, :, position - back, None]
        return jnp.where(prefixes.candidates.sum(repeats, pieces) > 0, -jnp.inf, scores)


class RequiredLabels(Constraint):
    """Penalises a hypothesis for each required node label, such as a name, that it still lacks.

    A label's penalty is removed once the hypothesis writes the label's first subword, and comes
    back if the label is left unfinished. So search begins a label wherever doing so loses less
    log-probability than the penalty.

    Attributes:
        tables: Each input's labels from `encode_labels`, with their penalties in nats as values.
        continues_word: Whether each subword would continue the word before it.
    """

    tables: Any
    continues_word: Bool[ArrayLike, " pieces"]

    def for_batch(self, bucket: Bucket) -> Self:
        own = [{"labels": self.tables[index]} for index in bucket.members]
        size = round_up(max(len(x["labels"]) for x in own), bucket.lengths.nodes)
        padded = collate(own, bucket.rows, bucket.lengths._replace(labels=size))
        return self.replace(tables=padded.labels)

    def for_rows(self, rows: Int[Array, " rows"]) -> Self:
        return self.replace(tables=jnp.asarray(self.tables)[rows])

    def required_ids(self, index: int) -> list[int]:
        return self.tables[index][:, 0].tolist()

    def initial_state(self, shape: tuple[int, int, int]) -> LabelState:
        return self._labels.initial_state(shape[1])

    def adjust(self, scores: Scores, state: LabelState, prefixes: Prefixes) -> Scores:
        penalties = self._penalties(state)
        lifted = prefixes.candidates.sum(penalties, self._labels.next_ids(state))
        lifted_before = penalties.sum(-1, keepdims=True, where=state.matched > 0)
        # A label must end its word, or `Ann` could be written as the start of `Annual`.
        just_written = jnp.any(state.just_completed & (state.completions == 1), -1, keepdims=True)
        continues_word = jnp.asarray(self.continues_word)[prefixes.candidates.ids]
        scores = jnp.where(just_written & continues_word, -jnp.inf, scores)
        # A required label overrides other constraints, so it may repeat an n-gram.
        return jnp.where(lifted > 0, prefixes.log_probs + lifted, scores) - lifted_before

    def advance(self, state: LabelState, chosen: Int[Array, "batch beam"]) -> LabelState:
        return self._labels.advance(state, chosen)

    def penalty(self, state: LabelState) -> Int[Array, "batch beam"]:
        return self._penalties(state).sum(-1)

    @property
    def _labels(self) -> LabelPieces:
        return LabelPieces.of(self.tables)

    def _penalties(self, state: LabelState) -> Int[Array, "batch beam label_pieces"]:
        return self._labels.values * ~self._labels.is_written(state)
