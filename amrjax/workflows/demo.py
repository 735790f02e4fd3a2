"""Trains a tiny model on the synthetic corpus, and generates from graphs that it never saw."""

import penman

from amrjax.config.overrides import resolve
from amrjax.datasets.synthetic import synthetic_corpus
from amrjax.formats.inputs import ListInputs
from amrjax.pipelines.generator import Generator
from amrjax.workflows.train import train

_EXAMPLES = 5


def demo(workdir: str) -> list[tuple[penman.Graph, str]]:
    """Returns a few test graphs, each with the sentence that the trained model writes for it."""
    train(resolve("demo"), workdir)

    graphs = [penman.decode(record) for record in synthetic_corpus()["test"][:_EXAMPLES]]
    generator = Generator(workdir)
    results = generator.run(generator.read(ListInputs(graphs, "graphs")))
    return list(zip(graphs, (result.best.text for result in results), strict=True))
