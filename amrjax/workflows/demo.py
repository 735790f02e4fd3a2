"""Trains a tiny model on the synthetic corpus, and generates from graphs that it never saw."""

import penman

from amrjax.config.overrides import resolve
from amrjax.inference.model import Model
from amrjax.runtime.compilation import enable_compilation_cache
from amrjax.storage.model_folder import load_model
from amrjax.workflows.train import train

_EXAMPLES = 5


def demo(workdir: str) -> list[tuple[penman.Graph, str]]:
    """Returns a few test graphs, each with the sentence that the trained model writes for it."""
    train(resolve("demo"), workdir)

    from amrjax.datasets.grammar import synthetic_corpus

    enable_compilation_cache()
    graphs = [penman.decode(record) for record in synthetic_corpus()["test"][:_EXAMPLES]]
    return list(zip(graphs, Model(load_model(workdir)).generate(graphs), strict=True))
