"""Builds the examples that the HTML report shows.

Each example has a graph and, for each system, the output, its attention and the content it omits.
"""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from amrjax.english.tokens import tokenise
from amrjax.evaluation.study import Run, Study
from amrjax.graphs.content import Content
from amrjax.graphs.drawing import svg
from amrjax.graphs.example import Example

_NO_NODE = "(no node)"


class HeatMap(NamedTuple):
    """An attention heat map. `percent` has a row for each node, and a column for each word."""

    nodes: list[str]
    words: list[str]
    percent: list[list[int]]


class Output(NamedTuple):
    """One system's output for one example.

    It has the sentence, the parts of the graph that the sentence omits, and the attention weights.
    """

    text: str
    dropped: list[Content]
    attention: HeatMap | None

    @property
    def dropped_nodes(self) -> set[int]:
        return {node for item in self.dropped for node in item.nodes}


class Case(NamedTuple):
    """One example in the report, with a drawing of its graph and each system's output."""

    example: Example
    outputs: list[Output]

    @property
    def picture(self) -> str:
        """The graph's SVG, in which what any output has dropped is marked."""
        dropped = {node for output in self.outputs for node in output.dropped_nodes}
        return (
            svg.to_text(svg.draw(self.example.graph, marked=dropped)) if self.example.graph else ""
        )


def cases(study: Study, runs: Sequence[Run], count: int) -> Iterator[Case]:
    """Yields `count` examples, from short to long, with each run's output."""
    chosen, matcher = by_length(study.references, count), study.preservation
    maps = [_heat_maps(run, chosen) for run in runs]
    for index in chosen:
        graph, outputs = study.examples[index].graph, []
        for run, run_maps in zip(runs, maps, strict=True):
            text = run.sentences[index]
            dropped = matcher.match(graph, text).missing if matcher and graph else []
            outputs.append(Output(text, dropped, run_maps.get(index)))
        yield Case(study.examples[index], outputs)


def by_length(sentences: Sequence[str], count: int) -> list[int]:
    """Returns the indices of `count` sentences at evenly spaced quantiles of length.

    So the choice of examples does not depend on the systems' outputs.
    """
    order = np.argsort([len(text) for text in sentences], kind="stable")
    count = min(count, len(order))
    return [int(order[(2 * n + 1) * len(order) // (2 * count)]) for n in range(count)]


def _heat_maps(run: Run, chosen: list[int]) -> dict[int, HeatMap]:
    """Returns an attention heat map for each chosen example, keyed by the example's index.

    The result is empty unless the outputs came from a model that reads graphs.
    """
    if not run.model or run.model.settings.model.graph_encoder == "none":
        return {}
    outputs = {
        n: dataclasses.replace(run.examples[n], target=text, tokens=tokenise(text), links=None)
        for n in chosen
        if (text := run.sentences[n]) and (graph := run.examples[n].graph) and graph.nodes
    }
    maps, parses = {}, run.model.align(list(outputs.values()))
    for (index, example), parse in zip(outputs.items(), parses, strict=True):
        assert example.graph is not None
        percent = np.rint(100 * parse.by_word().T).astype(int).tolist()
        percent = percent if any(percent[-1]) else percent[:-1]
        nodes = [*example.graph.nodes, _NO_NODE][: len(percent)]
        maps[index] = HeatMap(nodes, example.words(), percent)
    return maps
