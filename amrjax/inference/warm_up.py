"""Compiles a model's beam search ahead of time, by running it on made-up inputs of each shape."""

import bisect

from amrjax.config.search import SearchSettings
from amrjax.decoding.batching import shapes_for
from amrjax.features.batch import Lengths
from amrjax.graphs.example import Example
from amrjax.graphs.graph import Edge, Graph
from amrjax.storage.model_folder import TrainedModel
from amrjax.tasks.registry import task_of


def warm_up(model: TrainedModel, settings: SearchSettings, max_length: int) -> None:
    """Runs search on each batch shape of the inputs that have up to `max_length` positions."""
    task, shortest = task_of(model.settings.with_search(settings)), settings.min_padded_length
    shapes = shapes_for(model.network, model.params, settings.beam, shortest)

    def length(words: int) -> int:
        return max(Lengths.of(model.featuriser.inputs(_example(words)))[:2])

    for size in sorted({shapes.padded(x) for x in range(1, max_length + 1)}):
        example = _example(max(bisect.bisect_right(range(1, size + 1), size, key=length), 1))
        features = model.featuriser.inputs(example)
        for rows in shapes.row_counts(size):
            count = shapes.job_with(rows)
            task.decode(model, [example] * count, [features] * count)


def _example(words: int) -> Example:
    """Returns a sentence of this many words, with a graph of as many nodes."""
    edges = tuple(Edge(0, ":mod", node) for node in range(1, words))
    return Example("", Graph(("a",) * words, edges), source=" ".join(["a"] * words))
