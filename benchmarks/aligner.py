"""Measures the aligner's node F1 against LEAMR's gold alignments, and its time on the corpus.

    python benchmarks/aligner.py amr-bank-struct-v3.0.txt leamr-dev.json

A node is correct if its tokens overlap its gold span. The halves are the gold sentences at even and
at odd places in sorted order. Look at errors (`--errors`) in the first only, so that the second
stays a fair estimate.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path
from typing import Any

from amrjax.english.aligner import Aligner
from amrjax.formats.alignments import read_aligned_penman
from amrjax.formats.entries import Entry, raise_first_error
from amrjax.graphs.example import Example


def count(entry: Entry, aligned: Example, gold: list[dict[str, Any]], show: bool) -> Counter[str]:
    """Counts one sentence's correct, predicted and gold nodes. `show` prints the errors."""
    assert entry.amr is not None and aligned.links is not None
    nodes = {".".join(map(str, m.address)): m.node for m in entry.amr.mentions}
    gold_tokens: dict[int | None, set[int]] = {}
    for span in gold:
        for address in span["nodes"]:
            gold_tokens.setdefault(nodes[address], set()).update(span["tokens"])
    gold_tokens.pop(None, None)
    predicted: dict[int | None, set[int]] = {}
    for token, node in aligned.links:
        predicted.setdefault(node, set()).add(token)
    correct = {node for node, tokens in predicted.items() if tokens & gold_tokens.get(node, set())}
    if show:
        words = aligned.words()
        for node, label in enumerate(entry.amr.graph.nodes):
            if node not in correct:
                ours, theirs = (
                    [(t, words[t]) for t in s.get(node, ())] for s in (predicted, gold_tokens)
                )
                print(f"{label}: {ours}, gold {theirs} in: {aligned.target}")
    return Counter(right=len(correct), found=len(predicted), wanted=len(gold_tokens))


def main() -> None:
    """Aligns the corpus, and prints precision, recall and F1."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("gold", type=Path)
    parser.add_argument("--errors", action="store_true")
    arguments = parser.parse_args()
    started = time.perf_counter()
    entries = {
        entry.example.id: entry
        for entry in raise_first_error(read_aligned_penman(arguments.corpus))
    }
    aligner = Aligner.learn(entry.example for entry in entries.values())
    aligned = {name: aligner.align(entry.example) for name, entry in entries.items()}
    print(f"{len(entries):,} graphs in {time.perf_counter() - started:.1f} s")
    gold = json.loads(arguments.gold.read_bytes())
    names = sorted(gold)
    for title, part in [("first half", names[::2]), ("second half", names[1::2]), ("all", names)]:
        show = arguments.errors and title == "first half"
        total = sum((count(entries[n], aligned[n], gold[n], show) for n in part), Counter())
        precision, recall = total["right"] / total["found"], total["right"] / total["wanted"]
        f1 = 2 * precision * recall / (precision + recall)
        print(f"{title}: precision {precision:.1%}, recall {recall:.1%}, F1 {f1:.1%}")


if __name__ == "__main__":
    main()
