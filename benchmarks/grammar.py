"""Measures the grammar tagger's speed, and its F1 on held-out parts of the English Web Treebank.

    python benchmarks/grammar.py [--split test] [--manual-dir FOLDER]

The tagger is given the treebank's own words. Compiling is not timed.
"""

import argparse
import time

from etils import epath

from amrjax.datasets.treebanks import treebank_splits
from amrjax.evaluation.grammar import feature_f1
from amrjax.storage.catalogue import PARSER
from amrjax.storage.manifest import read_model_info
from amrjax.storage.tagger import load_tagger, read_tagger

_TIMED = 200


def main() -> None:
    """Prints a Markdown table of each feature's F1, and the time that a sentence takes."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    parser.add_argument("--tagger", type=epath.Path, help="by default, the model's built-in one")
    parser.add_argument("--model", default=PARSER, help="an adapter on the tagger's backbone")
    parser.add_argument("--manual-dir", default="", help="a folder of files downloaded by hand")
    arguments = parser.parse_args()
    info, path = read_model_info(arguments.model), arguments.tagger
    if not (tagger := read_tagger(path, info) if path else load_tagger(info)):
        parser.error("the tagger was not trained on this model's backbone")
    gold = getattr(treebank_splits(arguments.manual_dir), arguments.split)
    texts, words = [x.text for x in gold], [x.words for x in gold]
    predicted = tagger.tag(texts, words)
    scores, over_all = feature_f1(predicted, gold), feature_f1(predicted, gold, all_words=True)
    print(f"{len(gold):,} sentences, {sum(map(len, words)):,} words\n")
    print("| Feature | F1 over nouns and verbs | F1 over all words |\n| --- | --- | --- |")
    for feature, score in scores.items():
        print(f"| {feature} | {score:.1f} | {over_all[feature]:.1f} |")
    every = max(len(gold) // _TIMED, 1)
    started, timed = time.perf_counter(), tagger.tag(texts[::every], words[::every])
    print(f"\n{1000 * (time.perf_counter() - started) / len(timed):.1f} ms a sentence")


if __name__ == "__main__":
    main()
