"""Scores a generator or a parser on each domain of `open_amr_wide`, as the model cards do."""

import argparse
import itertools
import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import sacrebleu

import amrjax
from amrjax.config.overrides import resolve
from amrjax.datasets.splits import open_split
from amrjax.english.omissions import expected_content, match_strings
from amrjax.english.tokens import words_of
from amrjax.evaluation.smatch import smatch
from amrjax.features.views import with_grammar_of_words
from amrjax.formats.amr import read_graph
from amrjax.formats.penman_writer import to_penman, variable_names
from amrjax.graphs.grammar import format_grammar
from amrjax.pipelines.explanation import example_with_text
from amrjax.storage.catalogue import SMALL_PARSER
from amrjax.storage.manifest import ModelInfo, read_model_info
from amrjax.storage.tagger import load_tagger
from amrjax.tasks.registry import task_of

Row = dict[str, Any]
GOLD_DOMAINS = ["little_prince", "qald9", "wiser", "bio"]


def read_rows(split: str, manual_dir: str, domains: Sequence[str]) -> list[Row]:
    """Returns the domain, the graph and the sentence of each example in those domains."""
    settings = resolve("built_in_generator", [f"--config.data.manual_dir={manual_dir}"]).settings
    return [
        {"domain": domain, "graph": to_penman(x.graph), "sentence": x.target}
        for x in open_split(task_of(settings), split) or ()
        if x.graph and (domain := x.id.partition(":")[0]) in domains
    ]


def with_grammar(rows: Sequence[Row]) -> list[str]:
    """Returns each graph with the grammar of its sentence, as training finds it."""
    info = read_model_info(SMALL_PARSER)
    examples = [example_with_text(read_graph(x["graph"]), x["sentence"]) for x in rows]
    tagger = load_tagger(info)
    assert tagger
    tags = tagger.tag([x["sentence"] for x in rows], [x.tokens for x in examples])
    records = []
    for example, own in zip(examples, tags, strict=True):
        graph = with_grammar_of_words(info.vocabulary.aligner.align(example), own).graph
        assert graph
        grammar = {name: graph.tags(node) for node, name in variable_names(graph).items()}
        records.append(f"# ::grammar {format_grammar(grammar)}\n{to_penman(graph)}")
    return records


def sentence_scores(rows: Sequence[Row], model: ModelInfo) -> dict[str, str]:
    """Returns lower-cased BLEU and chrF++, and how much of each kind of content is kept."""
    texts, references = [x["text"] for x in rows], [[x["sentence"] for x in rows]]
    bleu = sacrebleu.BLEU(lowercase=True).corpus_score(texts, references)
    chrf = sacrebleu.CHRF(word_order=2, lowercase=True).corpus_score(texts, references)
    kept: dict[str, list[bool]] = {"name": [], "number": [], "negation": [], "concept": []}
    for row in rows:
        graph = read_graph(row["graph"])
        missing = match_strings(graph, words_of(row["text"]), model.vocabulary.aligner).missing
        for item in expected_content(graph):
            kept[item.kind].append(item not in missing)
    counts = {f"{kind}s": f"{sum(x)}/{len(x)}" for kind, x in kept.items()}
    return {"BLEU": f"{bleu.score:.1f}", "chrF++": f"{chrf.score:.1f}"} | counts


def graph_scores(rows: Sequence[Row], _: ModelInfo) -> dict[str, str]:
    """Returns the Smatch of the parses."""
    parsed, gold = ([read_graph(x[key]) for x in rows] for key in ("text", "graph"))
    return {"Smatch": f"{smatch(parsed, gold, breakdown=False)['smatch']:.1f}"}


def main() -> None:
    """Prints each domain's scores, and those of all together."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--manual-dir", default="", help="as data.manual_dir")
    parser.add_argument("--domains", nargs="+", default=GOLD_DOMAINS)
    parser.add_argument("--grammar", action="store_true", help="give a generator tense and number")
    parser.add_argument("--round-trip", action="store_true")
    parser.add_argument("--output", type=Path, help="a file for the outputs, as JSON lines")
    options = parser.parse_args()
    rows = read_rows(options.split, options.manual_dir, options.domains)
    model, info = amrjax.load(options.model), read_model_info(options.model)
    parses, started = info.settings.model.writes_graphs, time.perf_counter()
    inputs = [x["sentence" if parses else "graph"] for x in rows]
    inputs = with_grammar(rows) if options.grammar else inputs
    beams = model.nbest(inputs, 1, round_trip=options.round_trip)
    print(f"{len(rows)} inputs took {time.perf_counter() - started:.0f} s, with any compiling")
    for row, beam in zip(rows, beams, strict=True):
        row |= vars(beam[0])
    if options.output:
        options.output.write_text("".join(f"{json.dumps(x)}\n" for x in rows), "utf-8")
    groups = {name: [*own] for name, own in itertools.groupby(rows, lambda x: x["domain"])}
    for name, own in (groups | {"all": rows}).items():
        scores = (graph_scores if parses else sentence_scores)(own, info)
        print(f"{name:<14}{len(own):4}", *(f"  {key} {value}" for key, value in scores.items()))


if __name__ == "__main__":
    main()
