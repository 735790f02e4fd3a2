"""Generates bare graphs in each tense, and counts the sentences whose parse has that tense."""

import argparse
from collections.abc import Iterator, Sequence
from typing import get_args

import amrjax
from amrjax.formats.amr import read_graph
from amrjax.graphs.grammar import Tense
from amrjax.graphs.tenses import main_clauses
from amrjax.pipelines.rewriting.sentence import Version
from amrjax.storage.catalogue import GENERATOR, PARSER


def in_each_tense(
    graphs: Sequence[str], generator: str, parser: str
) -> Iterator[tuple[str, str, bool]]:
    """Yields a tense, a sentence, and whether a main clause of it is tagged with that tense."""
    clauses = [x for x in graphs if main_clauses(read_graph(x))]
    for tense in get_args(Tense):
        texts = amrjax.load(generator).generate(clauses, tense=tense)
        for text, parse in zip(texts, amrjax.load(parser).parse(texts), strict=True):
            graph = Version.of(parse).graph
            yield tense, text, any(tense in graph.tags(x) for x in main_clauses(graph))


def main() -> None:
    """Prints each miss, and then the share of hits, on every fifth gold test graph but Bio's."""
    from benchmarks.domains import read_rows  # It loads TensorFlow.

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--manual-dir", default="", help="as data.manual_dir")
    parser.add_argument("--parser", default=PARSER)
    parser.add_argument("--generator", default=GENERATOR)
    options = parser.parse_args()
    rows = read_rows("test", options.manual_dir, ["little_prince", "qald9", "wiser"])[::5]
    results = list(in_each_tense([x["graph"] for x in rows], options.generator, options.parser))
    print(*(f"{tense}: {text}" for tense, text, is_hit in results if not is_hit), sep="\n")
    print(f"{sum(is_hit for _, _, is_hit in results)} of {len(results)} have their tense")


if __name__ == "__main__":
    main()
