"""The one batch type, and padding examples into it."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import ArrayLike, Float, Int, Integer

from amrjax.features.pieces import PAD

Features = Mapping[str, Integer[np.ndarray, "..."]]
"""One example's arrays, unpadded, under the names of `Batch`. It has `links` for `alignment`."""


class Batch(NamedTuple):
    """Zero pads every array. What a model does not use is None.

    `source` and `target` close with the end token. An edge is (parent, child, role, whether the
    child hears the parent, whether the parent hears the child). An arc is (later position, earlier
    position, label). A row of `alignment` is spread evenly over the position's gold nodes.
    `spellings` are the labels that can be copied, marked with their places among `nodes`.
    """

    source: Int[ArrayLike, "batch source"] | None = None
    nodes: Int[ArrayLike, "batch nodes"] | None = None
    relations: Integer[ArrayLike, "batch nodes nodes parts"] | None = None
    edges: Int[ArrayLike, "batch edges 5"] | None = None
    target: Int[ArrayLike, "batch target"] | None = None
    arcs: Int[ArrayLike, "batch arcs 3"] | None = None
    alignment: Float[ArrayLike, "batch target nodes"] | None = None
    spellings: Int[ArrayLike, "batch letters 4"] | None = None


class Lengths(NamedTuple):
    """Of an example, or the capacity of a batch's rows."""

    source: int
    nodes: int
    target: int
    edges: int
    arcs: int
    spellings: int = 0

    @classmethod
    def of(cls, features: Features) -> "Lengths":
        return cls(*(len(features.get(name, ())) for name in cls._fields))


def only_inputs(features: Features) -> Features:
    return {name: x for name, x in features.items() if name not in ("target", "arcs", "links")}


def collate(
    examples: Sequence[Features], rows: int | None = None, lengths: Lengths | None = None
) -> Batch:
    """By default the batch is just large enough."""
    rows = rows or len(examples)
    lengths = lengths or Lengths(*np.max([Lengths.of(e) for e in examples], axis=0).tolist())
    capacity = {name: [max(size, 1)] for name, size in lengths._asdict().items()}
    capacity["relations"] = capacity["nodes"] * 2
    arrays = {}
    for name in capacity.keys() & examples[0].keys():
        first, shape = examples[0][name], capacity[name]
        arrays[name] = np.zeros((rows, *shape, *first.shape[len(shape) :]), first.dtype)
        for row, example in zip(arrays[name], examples, strict=False):
            row[tuple(map(slice, example[name].shape))] = example[name]
    if "links" in examples[0]:
        gold = np.zeros((rows, lengths.target, lengths.nodes), np.float32)
        for row, example in zip(gold, examples, strict=False):
            row[tuple(example["links"].T)] = 1
        gold[..., 0] = (arrays["target"] != PAD) & ~gold.any(-1)  # The NULL node takes the rest.
        arrays["alignment"] = gold / np.maximum(gold.sum(-1, keepdims=True), 1)
    return Batch(**arrays)


class Share(NamedTuple):
    """One host's rows of every batch, which it cuts into equal `parts`."""

    host: int = 0
    hosts: int = 1
    parts: int = 1

    def collate(
        self,
        read: Callable[[int], Features],
        members: Int[np.ndarray, " members"],
        rows: int,
        lengths: Lengths,
    ) -> Batch:
        """Empty rows, which change no sum, make the batch divide evenly."""
        each = math.ceil(rows / (self.hosts * self.parts)) * self.parts
        if own := members[self.host * each : (self.host + 1) * each].tolist():
            return collate([read(index) for index in own], each, lengths)
        like = collate([read(members[0])], each, lengths)
        return Batch(*(None if x is None else np.zeros_like(x) for x in like))
