"""What encoders, decoders, losses and search hand to one another."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int


class Sizes(NamedTuple):
    """The rows of each embedding table. `labels` counts all arc labels but the self-loop's."""

    pieces: int
    relations: int = 0
    labels: int = 0
    nodes: int = 0
    roles: int = 0


class Memory(NamedTuple):
    """An encoder's output. `summary` starts a recurrent decoder."""

    states: Float[Array, "batch positions width"]
    mask: Bool[Array, "batch positions"]
    summary: Float[Array, "batch width"]

    @classmethod
    def with_mean(
        cls, states: Float[Array, "batch positions width"], mask: Bool[Array, "batch positions"]
    ) -> "Memory":
        total = jnp.sum(states, 1, where=mask[..., None])
        return cls(states, mask, total / jnp.maximum(mask.sum(1, keepdims=True), 1))


class Predictions(NamedTuple):
    """A decoder's output over whole sentences. `attention` is over the last memory.

    `arcs` are log-probabilities of each earlier position. `labels` are those of the labels on the
    gold arcs, where column n is label n + 1, since a self-loop's label is never predicted.
    `states` are what the logits were made from.
    """

    logits: Float[Array, "batch target pieces"]
    attention: Float[Array, "batch target positions"]
    arcs: Float[Array, "batch target target"] | None = None
    labels: Float[Array, "batch arcs labels"] | None = None
    states: Float[Array, "batch target read"] | None = None


class Step(NamedTuple):
    """A decoder's output at one position. `attention`, `arcs` and `labels` are probabilities."""

    logits: Float[Array, "batch beam pieces"]
    attention: Float[Array, "batch beam positions"] | None = None
    arcs: Float[Array, "batch beam target"] | None = None
    labels: Float[Array, "batch beam target labels"] | None = None
    states: Float[Array, "batch beam read"] | None = None

    @property
    def log_probs(self) -> Float[Array, "batch beam pieces"]:
        return jax.nn.log_softmax(self.logits)


class Cache(NamedTuple):
    """A decoder's state. Search reorders `beams`, whose arrays start with (batch, beam).

    `shared` holds what all hypotheses of an example can use in place, and is never copied.
    """

    shared: Any
    beams: Any


StepFunction = Callable[[Cache, Int[Array, "batch beam"], Int[Array, ""]], tuple[Step, Cache]]
"""From a cache, the previous pieces and their position to the next step and its cache."""
