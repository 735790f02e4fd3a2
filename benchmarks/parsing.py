"""Times the built-in parser's search in bulk on a CPU, beside other libraries with its weights.

    python -m benchmarks.parsing SENTENCES.txt

Each output is as long as the model makes it. Compiling and converting are not timed.
"""

import argparse
import dataclasses
import functools
import time
from collections.abc import Sequence
from pathlib import Path

from amrjax.decoding.constraints import Constraint
from amrjax.decoding.grammar import GraphGrammar
from amrjax.decoding.search import search_ids
from amrjax.graphs.example import Example
from amrjax.runtime.compilation import enable_compilation_cache
from amrjax.storage.catalogue import PARSER
from amrjax.storage.model_folder import load_model
from amrjax.storage.trained_model import TrainedModel
from benchmarks.baseline.parser import ParserBaseline
from benchmarks.baseline.t5 import Search


def our_search(parser: TrainedModel, constraints: Sequence[Constraint], int8: bool) -> Search:
    """Returns amrjax's beam search, with the length penalty that the other libraries have."""
    settings = dataclasses.replace(parser.settings.search, penalty="mean", int8=int8)
    params = parser.network.for_steps(parser.params, int8)
    search = functools.partial(search_ids, parser.network, params)
    return lambda inputs: [beam[0].ids for beam in search(inputs, settings, constraints)]


def main() -> None:
    """Prints a Markdown table of each search's speed, and of how often it agrees with the first."""
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("sentences", type=Path, help="a text file, with a sentence on each line")
    lines = arguments.parse_args().sentences.read_text("utf-8").splitlines()
    enable_compilation_cache()
    parser = load_model(PARSER)
    inputs = [parser.featuriser.inputs(Example("", source=line)) for line in lines]
    inputs.sort(key=lambda x: len(x["source"]))
    vocabulary, penalty = parser.vocabulary, parser.settings.search.frame_penalty
    grammar = GraphGrammar.of(vocabulary.graph_pieces, vocabulary.nodes.words, penalty)
    baseline, first = ParserBaseline(parser), None
    searches = {
        "`amrjax`, without the grammar": our_search(parser, [], int8=False),
        "`amrjax`": our_search(parser, [grammar], int8=False),
        "`amrjax`, int8": our_search(parser, [grammar], int8=True),
        "`transformers`": baseline.transformers,
        "CTranslate2": baseline.ctranslate2("float32"),
        "CTranslate2, int8": baseline.ctranslate2("int8"),
    }
    print("| Search | Sentences a second | Same output as the first |\n| --- | --- | --- |")
    for name, search in searches.items():
        search(inputs if "amrjax" in name else inputs[:1])  # Ours must compile each batch shape.
        started, outputs = time.perf_counter(), search(inputs)
        rate, first = len(inputs) / (time.perf_counter() - started), first or outputs
        same = sum(a == b for a, b in zip(first, outputs, strict=True)) / len(inputs)
        print(f"| {name} | {rate:.1f} | {same:.0%} |", flush=True)


if __name__ == "__main__":
    main()
