"""The types that encoders, decoders, losses and search pass to one another."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from amrjax.features.pieces import END, NULL
from amrjax.models.candidates import Candidates
from amrjax.models.pair_relations import PairRelations


class Sizes(NamedTuple):
    """The number of rows in each embedding table.

    `labels` is the number of arc labels, not counting the self-loop's label.
    """

    pieces: int
    relations: int = 0
    labels: int = 0
    nodes: int = 0
    roles: int = 0
    symbols: int = 0


class EncoderInput(NamedTuple):
    """An embedded sentence or graph. A graph has relations or edges if its encoder reads them."""

    embedded: Float[Array, "batch positions width"]
    mask: Bool[Array, "batch positions"]
    relations: Float[Array, "batch positions positions relation"] | PairRelations | None = None
    edges: Int[Array, "batch edges 5"] | None = None


class GraphStructure(NamedTuple):
    """The graph's subwords and relations, for a decoder that aligns its words with nodes.

    Word-aware feedback (`word_aware_feedback.py`) needs these as well as the encoder's states.

    Attributes:
        ids: The subword at each position.
        embedded: Its embedding.
        path_rows: For each pair of positions, its path's row in the table of relations.
        relations: The normalised embedding of that path, if the decoder's attention uses it.
    """

    ids: Int[Array, "batch nodes"]
    embedded: Float[Array, "batch nodes width"]
    path_rows: Int[Array, "batch nodes nodes"]
    relations: Float[Array, "batch nodes nodes relation"] | None

    @property
    def is_null(self) -> Bool[Array, "batch nodes"]:
        """Whether each position is the NULL node, for which a backbone may use the end token."""
        return (self.ids == NULL) | (self.ids == END)


class Memory(NamedTuple):
    """An encoder's output. `summary` is one vector that initialises a recurrent decoder."""

    states: Float[Array, "batch positions width"]
    mask: Bool[Array, "batch positions"]
    summary: Float[Array, "batch width"]
    structure: GraphStructure | None = None

    @classmethod
    def with_mean(
        cls, states: Float[Array, "batch positions width"], mask: Bool[Array, "batch positions"]
    ) -> "Memory":
        """Returns an encoder output whose `summary` is the mean of the unpadded states."""
        total = jnp.sum(states, 1, where=mask[..., None])
        return cls(states, mask, total / jnp.maximum(mask.sum(1, keepdims=True), 1))


class Predictions(NamedTuple):
    """A decoder's output over whole sentences.

    Attributes:
        logits: The scores of each subword.
        attention: The last layer's attention over the last encoder, averaged over heads.
        arcs: The log-probability of an arc to each earlier position.
        labels: The log-probabilities of the labels on the gold arcs. Column n is label n + 1,
            because a self-loop's label is never predicted.
        states: The decoder's final states.
        input_alignment: The word aligner's distribution over nodes for each of the decoder's
            inputs. The input at position t is the target's subword t - 1.
    """

    logits: Float[Array, "batch target pieces"]
    attention: Float[Array, "batch target positions"]
    arcs: Float[Array, "batch target target"] | None = None
    labels: Float[Array, "batch arcs labels"] | None = None
    states: Float[Array, "batch target state"] | None = None
    input_alignment: Float[Array, "batch target positions"] | None = None


class Step(NamedTuple):
    """A decoder's output at one position. `attention`, `arcs` and `labels` are probabilities.

    If only a shortlist of the subwords is scored, `candidates` says which. `overflows` marks the
    inputs whose cache had no room for this step, and whose predictions are therefore wrong.
    """

    logits: Float[Array, "batch beam pieces"]
    attention: Float[Array, "batch beam positions"] | None = None
    arcs: Float[Array, "batch beam target"] | None = None
    labels: Float[Array, "batch beam target labels"] | None = None
    states: Float[Array, "batch beam state"] | None = None
    candidates: Candidates | None = None
    overflows: Bool[Array, " batch"] | bool = False

    @property
    def log_probs(self) -> Float[Array, "batch beam pieces"]:
        """The log-probability of each subword."""
        return jax.nn.log_softmax(self.logits)


class Cache(NamedTuple):
    """A decoder's state during search.

    Attributes:
        shared: Arrays that all hypotheses of an example read in place. In a Transformer's cache,
            each must start with the batch axis, because search refills the finished rows.
        beams: Arrays that start with the axes (batch, beam). Search reorders them at each step.
    """

    shared: Any
    beams: Any


StepFunction = Callable[[Cache, Int[Array, "batch beam"], Int[Array, ""]], tuple[Step, Cache]]
"""One decoder step: (cache, previous subwords, position) -> (predictions, next cache)."""
