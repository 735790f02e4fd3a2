"""Trains the grammar tagger's head on the stored states of a frozen encoder."""

import bisect
import logging
from collections.abc import Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray

from amrjax.graphs.grammar import GROUPS, Tags, to_classes
from amrjax.models.network import Params
from amrjax.models.tagger import TaggerHead

log = logging.getLogger(__name__)
_LENGTHS = (16, 28, 44, 72)  # Of the batches. The few longer sentences lose their ends.
_POSITIONS_IN_A_BATCH = 768
_LEARNING_RATE, _WEIGHT_DECAY, _WARMUP_SHARE = 4e-3, 0.05, 0.05
_NO_LABEL = -1


class TaggerExample(NamedTuple):
    """A sentence's encoder states, and the classes at the last subword of each of its words."""

    states: Float[np.ndarray, "positions width"]
    classes: Int[np.ndarray, "positions groups"]

    @classmethod
    def of(
        cls, states: np.ndarray, positions: Sequence[int | None], tags: Sequence[Tags]
    ) -> "TaggerExample":
        """Returns the example of a sentence whose words are at these positions."""
        classes = np.full((len(states), len(GROUPS)), _NO_LABEL, np.int32)
        for position, features in zip(positions, tags, strict=True):
            if position is not None:  # Two words may share a subword, as in "gonna".
                classes[position] = np.maximum(classes[position], to_classes(features))
        return cls(states, classes)


class _Batch(NamedTuple):
    states: Float[np.ndarray, "batch positions width"]
    mask: Bool[np.ndarray, "batch positions"]
    classes: Int[np.ndarray, "batch positions groups"]


def train_head(
    head: TaggerHead, examples: Sequence[TaggerExample], epochs: int, seed: int
) -> Params:
    """Returns the head's weights after training with AdamW and a linear schedule."""
    random, key = np.random.default_rng(seed), jax.random.key(seed)
    plans = [_plan(examples, random) for _ in range(epochs)]
    steps = sum(map(len, plans))
    warmup = max(int(_WARMUP_SHARE * steps), 1)
    rise = optax.linear_schedule(0, _LEARNING_RATE, warmup)
    fall = optax.linear_schedule(_LEARNING_RATE, 0, steps - warmup)
    adam = optax.adamw(optax.join_schedules([rise, fall], [warmup]), weight_decay=_WEIGHT_DECAY)
    optimiser = optax.chain(optax.clip_by_global_norm(1.0), adam)

    @jax.jit
    def update(params: Params, state: optax.OptState, batch: _Batch, step: int) -> tuple:
        dropout_key = jax.random.fold_in(key, step)
        loss, gradients = jax.value_and_grad(_loss)(params, head, batch, dropout_key)
        updates, state = optimiser.update(gradients, state, params)
        return optax.apply_updates(params, updates), state, loss

    states = np.zeros((1, *examples[0].states.shape), np.float32)
    params = jax.jit(head.init)(key, states, np.ones(states.shape[:2], bool))["params"]
    state = optimiser.init(params)
    for epoch, plan in enumerate(plans):
        total = 0.0
        for step, (members, length) in enumerate(plan, epoch * len(plan)):
            batch = _collate([examples[index] for index in members], length)
            params, state, loss = update(params, state, batch, step)
            total += float(loss)
        log.info("Epoch %d of %d: loss %.4f", epoch + 1, epochs, total / len(plan))
    return params


def _loss(params: Params, head: TaggerHead, batch: _Batch, key: PRNGKeyArray) -> Float[Array, ""]:
    """Returns the cross-entropy of all groups, for each position of a full batch."""
    network = head.bind({"params": params}, rngs={"dropout": key})
    logits = network(jnp.asarray(batch.states, jnp.float32), jnp.asarray(batch.mask))
    labels = jax.nn.one_hot(batch.classes, logits.shape[-1])  # All zeros for `_NO_LABEL`.
    return -jnp.sum(labels * jax.nn.log_softmax(logits)) / _POSITIONS_IN_A_BATCH


def _plan(
    examples: Sequence[TaggerExample], random: np.random.Generator
) -> list[tuple[list[int], int]]:
    """Returns the members and the padded length of each batch of one epoch, in random order."""
    buckets: dict[int, list[int]] = {length: [] for length in _LENGTHS}
    for index in random.permutation(len(examples)).tolist():
        bucket = bisect.bisect_left(_LENGTHS[:-1], len(examples[index].states))
        buckets[_LENGTHS[bucket]].append(index)
    batches = []
    for length, members in buckets.items():
        rows = _POSITIONS_IN_A_BATCH // length
        batches += [(members[n : n + rows], length) for n in range(0, len(members), rows)]
    return [batches[n] for n in random.permutation(len(batches))]


def _collate(examples: Sequence[TaggerExample], length: int) -> _Batch:
    shape, first = (_POSITIONS_IN_A_BATCH // length, length), examples[0].states
    batch = _Batch(
        np.zeros((*shape, first.shape[-1]), first.dtype),
        np.zeros(shape, bool),
        np.full((*shape, len(GROUPS)), _NO_LABEL, np.int32),
    )
    for row, (states, classes) in enumerate(examples):
        size = min(len(states), length)
        batch.states[row, :size], batch.classes[row, :size] = states[:size], classes[:size]
        batch.mask[row, :size] = True
    return batch
