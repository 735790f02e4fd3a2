"""Measures a parser's spans against LEAMR's gold alignments, beside the aligner on gold graphs.

    python benchmarks/spans.py amr-bank-struct-v3.0.txt leamr-dev.json

Both are scored on the variables that a parse shares with its gold graph, and both use a lexicon
that is learned without the scored sentences. A node is correct if it overlaps its gold words.
"""

import argparse
import dataclasses
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import amrjax
from amrjax.english.aligner import Aligner
from amrjax.english.tokens import split
from amrjax.formats.alignments import read_aligned_penman
from amrjax.formats.amr import parse_amr
from amrjax.formats.entries import Entry, raise_first_error
from amrjax.formats.lines import Line
from amrjax.graphs.example import Span
from amrjax.graphs.smatch.matching import best_match
from amrjax.graphs.smatch.triples import all_triples
from amrjax.storage.model_folder import load_model

NodeSpans = Mapping[int, Sequence[Span]]


def gold_spans(entry: Entry, labelled: Sequence[Mapping[str, Any]]) -> NodeSpans:
    """Returns the characters of each node of a gold graph."""
    assert entry.amr is not None
    nodes = {".".join(map(str, x.address)): x.node for x in entry.amr.mentions}
    tokens, spans = split(entry.example.target or ""), dict[int, list[Span]]()
    for alignment in labelled:
        for node in (nodes[address] for address in alignment["nodes"]):
            if node is not None:
                spans.setdefault(node, []).extend(tokens[n] for n in alignment["tokens"])
    return spans


def shared_nodes(entry: Entry, parse: amrjax.Hypothesis) -> Iterator[tuple[int, list[Span]]]:
    """Yields each gold node that the parse has too, with the parse's span if it has one."""
    ours, gold = parse_amr([Line(1, parse.text)]), entry.example.graph
    assert gold is not None
    counterparts = best_match(all_triples(ours.graph), all_triples(gold)).variables
    for name, node in ours.variables.items():
        other = counterparts.get(node)
        if other is not None and ours.graph.nodes[node] == gold.nodes[other]:
            yield other, [parse.spans[name]] if name in parse.spans else []


def count(found: NodeSpans, gold: NodeSpans) -> Counter[str]:
    """Counts the nodes in `found` that are correct, that have words, and that should have."""
    right = sum(
        any(a < d and c < b for a, b in spans for c, d in gold.get(node, ()))
        for node, spans in found.items()
    )
    return Counter(
        right=right, found=sum(map(bool, found.values())), wanted=len(found.keys() & gold)
    )


def main() -> None:
    """Prints the F1 of the parser's spans and of the aligner."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("gold", type=Path)
    parser.add_argument("--model", default="builtin://parser")
    parser.add_argument("--only", type=Path, nargs="+", help="score only the ids in these files")
    options = parser.parse_args()
    labelled = json.loads(options.gold.read_bytes())
    entries = [*raise_first_error(read_aligned_penman(options.corpus))]
    aligner = Aligner.learn(x.example for x in entries if x.example.id not in labelled)
    scored = [x for x in entries if x.example.id in labelled]
    if options.only:
        listed = (x for path in options.only for x in read_aligned_penman(str(path)))
        ids = {x.example.id for x in raise_first_error(listed)}
        scored = [x for x in scored if x.example.id in ids]
    trained = load_model(options.model)
    vocabulary = dataclasses.replace(trained.vocabulary, aligner=aligner)
    model = amrjax.Model(dataclasses.replace(trained, vocabulary=vocabulary))
    totals = {"parser": Counter[str](), "aligner": Counter[str]()}
    beams = model.nbest([x.example.target or "" for x in scored], 1)
    for entry, (parse,) in zip(scored, beams, strict=True):
        gold, ours = gold_spans(entry, labelled[entry.example.id]), dict(shared_nodes(entry, parse))
        aligned = aligner.align(entry.example)
        links = aligned.links or ()
        theirs = {node: [aligned.tokens[t] for t, n in links if n == node] for node in ours}
        totals["parser"] += count(ours, gold)
        totals["aligner"] += count(theirs, gold)
    for name, total in totals.items():
        f1 = 2 * total["right"] / (total["found"] + total["wanted"])
        print(f"{name}: F1 {f1:.1%}, on {total['wanted']} nodes of {len(scored)} sentences")


if __name__ == "__main__":
    main()
