"""Builds the report on parsers: their Smatch, and their graphs beside the gold ones."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from amrjax.evaluation import tables
from amrjax.evaluation.report import plots
from amrjax.evaluation.report.cases import by_length
from amrjax.evaluation.report.page import fill_template
from amrjax.evaluation.smatch import Parses, compare_parsers, read_graphs, smatch
from amrjax.evaluation.study import Study
from amrjax.graphs.drawing import svg
from amrjax.graphs.example import Example
from amrjax.graphs.graph import Graph


class DrawnParse(NamedTuple):
    """One parser's graph for a sentence. Its SVG marks the labels that the gold graph lacks."""

    picture: str
    smatch: float


class ParsedCase(NamedTuple):
    """One sentence in the report. The gold graph's SVG marks what some parse lacks."""

    example: Example
    gold: str
    parses: list[DrawnParse]


def render_parses(study: Study, examples: int) -> str:
    """Returns the HTML report that compares parsers, showing `examples` sentences."""
    gold = [example.graph for example in study.examples if example.graph]
    systems = [
        Parses(x.name, [read_graphs(run.sentences) for run in x.runs]) for x in study.systems
    ]
    compared = compare_parsers(systems, gold)
    medians = [
        x.runs[row["median_run"]] for x, row in zip(systems, compared["systems"], strict=True)
    ]
    breakdowns = {
        x.name: smatch(run, gold)["breakdown"] for x, run in zip(systems, medians, strict=True)
    }
    sections = {
        "Scores": ([tables.scores(compared), tables.smatch_breakdown(breakdowns)], []),
        "Learning": ([], [*plots.learning_curves(study.systems)]),
    }
    return fill_template(study, sections, parsed_cases=list(_cases(study, medians, examples)))


def _cases(study: Study, runs: Sequence[Sequence[Graph]], count: int) -> Iterator[ParsedCase]:
    for index in by_length([example.source or "" for example in study.examples], count):
        example, graphs = study.examples[index], [run[index] for run in runs]
        gold = example.graph
        assert gold is not None
        parses = [
            DrawnParse(_picture(x, [gold]), smatch([x], [gold], breakdown=False)["smatch"])
            for x in graphs
        ]
        yield ParsedCase(example, _picture(gold, graphs), parses)


def _picture(graph: Graph, others: Sequence[Graph]) -> str:
    return svg.to_text(svg.draw(graph, marked={n for x in others for n in _beyond(graph, x)}))


def _beyond(graph: Graph, other: Graph) -> set[int]:
    """Returns the nodes of a graph that are left when each node of the other takes its like."""
    unused, nodes = Counter(other.nodes), set()
    for node, label in enumerate(graph.nodes):
        unused[label] -= 1
        if unused[label] < 0:
            nodes.add(node)
    return nodes
