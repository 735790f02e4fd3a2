"""The types that encoders, decoders, losses and search pass to one another."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int


class Sizes(NamedTuple):
    """The number of rows in each embedding table. `labels` leaves out the self-loop's label."""

    pieces: int
    relations: int = 0
    labels: int = 0
    nodes: int = 0
    roles: int = 0


class EncoderInput(NamedTuple):
    """An embedded sentence or graph. A graph has relations or edges if its encoder reads them."""

    embedded: Float[Array, "batch positions width"]
    mask: Bool[Array, "batch positions"]
    relations: Float[Array, "batch positions positions relation"] | None = None
    edges: Int[Array, "batch edges 5"] | None = None


class Memory(NamedTuple):
    """An encoder's output. `summary` is one vector that initialises a recurrent decoder."""

    states: Float[Array, "batch positions width"]
    mask: Bool[Array, "batch positions"]
    summary: Float[Array, "batch width"]

    @classmethod
    def with_mean(
        cls, states: Float[Array, "batch positions width"], mask: Bool[Array, "batch positions"]
    ) -> "Memory":
        """Returns a memory whose summary is the mean of its states."""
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
    """

    logits: Float[Array, "batch target pieces"]
    attention: Float[Array, "batch target positions"]
    arcs: Float[Array, "batch target target"] | None = None
    labels: Float[Array, "batch arcs labels"] | None = None
    states: Float[Array, "batch target state"] | None = None


class Step(NamedTuple):
    """A decoder's output at one position. `attention`, `arcs` and `labels` are probabilities."""

    logits: Float[Array, "batch beam pieces"]
    attention: Float[Array, "batch beam positions"] | None = None
    arcs: Float[Array, "batch beam target"] | None = None
    labels: Float[Array, "batch beam target labels"] | None = None
    states: Float[Array, "batch beam state"] | None = None

    @property
    def log_probs(self) -> Float[Array, "batch beam pieces"]:
        """The log-probability of each subword."""
        return jax.nn.log_softmax(self.logits)


class Cache(NamedTuple):
    """A decoder's state during search.

    Attributes:
        shared: Arrays that all hypotheses of an example read in place. They are never copied.
        beams: Arrays that start with the axes (batch, beam). Search reorders them at each step.
    """

    shared: Any
    beams: Any


StepFunction = Callable[[Cache, Int[Array, "batch beam"], Int[Array, ""]], tuple[Step, Cache]]
"""Takes a cache, the previous subwords and the position. Returns a step and the next cache."""
