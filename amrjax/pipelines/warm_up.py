"""Compiles a model's beam search ahead of time, by running it on made-up inputs of each shape."""

import bisect

from amrjax.config.ranges import require_whole_number
from amrjax.features.batch import Lengths
from amrjax.graphs.example import Example
from amrjax.graphs.graph import Edge, Graph
from amrjax.pipelines.model_pipeline import ModelPipeline
from amrjax.runtime.errors import AmrjaxError

_LONGEST = 256


def warm_up(pipeline: ModelPipeline, max_length: int) -> None:
    """Runs search on each batch shape of the inputs that have up to `max_length` positions."""
    if not 1 <= require_whole_number("max_length", max_length) <= _LONGEST:
        raise AmrjaxError(f"max_length is {max_length}, and not from 1 to {_LONGEST}")
    shapes = pipeline.model.search_shapes(pipeline.settings)

    def length(words: int) -> int:
        return max(Lengths.of(pipeline.info.featuriser.inputs(_example(words)))[:2])

    for size in sorted({shapes.padded(x) for x in range(1, max_length + 1)}):
        example = _example(max(bisect.bisect_right(range(1, size + 1), size, key=length), 1))
        for rows in shapes.row_counts(size):
            pipeline.answer_preprocessed([example] * shapes.job_with(rows))


def _example(words: int) -> Example:
    """Returns a sentence of this many words, with a graph of as many nodes."""
    edges = tuple(Edge(0, ":mod", node) for node in range(1, words))
    return Example("", Graph(("a",) * words, edges), source=" ".join(["a"] * words))
