"""The batch type that every model reads, and the padding of examples into it."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int, Integer

from amrjax.features.pieces import PAD

if TYPE_CHECKING:
    from jaxtyping import ArrayLike
else:
    ArrayLike = Any  # The real one would load JAX.

Features = Mapping[str, Integer[np.ndarray, "..."]]
"""One example's unpadded arrays, named as in `Batch`, with `links` in place of `alignment`."""


class Batch(NamedTuple):
    """Examples as arrays, padded with zeros. An array that the model does not use is None.

    Attributes:
        source: The source sentence's subwords, with the end token.
        nodes: The graph's subwords or whole-word nodes.
        relations: For each pair of nodes, the embedding rows that add up to their relation.
        edges: Rows of (parent, child, role, used by the child, used by the parent). The last two
            are 1 unless `features.max_neighbours` has dropped the edge in that direction.
        target: The target sentence's subwords, with the end token.
        arcs: The gold arcs, as rows of (later position, earlier position, label).
        alignment: For each target position, a distribution spread evenly over its gold nodes.
        labels: The node labels that the decoder may copy, as `encode_labels` gives them.
    """

    source: Int[ArrayLike, "batch source"] | None = None
    nodes: Int[ArrayLike, "batch nodes"] | None = None
    relations: Integer[ArrayLike, "batch nodes nodes parts"] | None = None
    edges: Int[ArrayLike, "batch edges 5"] | None = None
    target: Int[ArrayLike, "batch target"] | None = None
    arcs: Int[ArrayLike, "batch arcs 3"] | None = None
    alignment: Float[ArrayLike, "batch target nodes"] | None = None
    labels: Int[ArrayLike, "batch label_pieces 4"] | None = None


class Lengths(NamedTuple):
    """The lengths of an example's arrays, or the padded lengths of a batch."""

    source: int
    nodes: int
    target: int
    edges: int
    arcs: int
    labels: int = 0

    @classmethod
    def of(cls, features: Features) -> "Lengths":
        """Returns the lengths of an example. An array that it lacks has length 0."""
        return cls(*(len(features.get(name, ())) for name in cls._fields))


def only_inputs(features: Features) -> Features:
    """Returns an example's arrays without the target sentence, gold arcs or gold alignments."""
    return {name: x for name, x in features.items() if name not in ("target", "arcs", "links")}


def collate(
    examples: Sequence[Features], rows: int | None = None, lengths: Lengths | None = None
) -> Batch:
    """Pads examples into a batch, which by default is just large enough to hold them."""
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


class HostShard(NamedTuple):
    """Says which rows of every batch one host reads in multi-host training.

    The host's rows must divide into `parts` equal parts, one for each local device and gradient
    accumulation step.
    """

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
        """Reads and pads this host's rows, adding empty ones so that the batch divides evenly."""
        rows_per_host = math.ceil(rows / (self.hosts * self.parts)) * self.parts
        if mine := members[self.host * rows_per_host : (self.host + 1) * rows_per_host].tolist():
            return collate([read(index) for index in mine], rows_per_host, lengths)
        template = collate([read(members[0])], rows_per_host, lengths)
        return Batch(*(None if x is None else np.zeros_like(x) for x in template))
