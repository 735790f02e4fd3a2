"""`amrjax demo`: trains on the synthetic corpus, then writes from graphs that it never saw."""

import penman

import amrjax
from amrjax.cli.train import train
from amrjax.config import resolve
from amrjax.devices.hosts import Cluster

_SHOWN = 5


def demo(workdir: str) -> None:
    train(resolve("demo"), workdir, Cluster())

    from amrjax.datasets.grammar import synthetic_corpus

    graphs = [penman.decode(record) for record in synthetic_corpus()["test"][:_SHOWN]]
    for graph, sentence in zip(graphs, amrjax.load(workdir).generate(graphs), strict=True):
        reference = graph.metadata.pop("snt")
        print(f"{penman.encode(graph, indent=4)}\ngenerated: {sentence}\nreference: {reference}\n")
    print("These graphs were not in training. The corpus is synthetic: it says nothing of quality.")
