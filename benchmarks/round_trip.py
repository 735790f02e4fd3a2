"""Parses real sentences, generates from each parse without its text, and scores the result."""

import argparse
from pathlib import Path

import sacrebleu

import amrjax
from amrjax.storage.catalogue import GENERATOR, PARSER


def sentences_of(path: Path, words: range, count: int) -> list[str]:
    """Returns lines with a number of words in the range, from evenly spaced places in a file."""
    lines = [x for x in path.read_text("utf-8").splitlines() if len(x.split()) in words]
    return lines[:: max(len(lines) // count, 1)][:count]


def main() -> None:
    """Prints cased BLEU and chrF++."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="English, one sentence a line")
    parser.add_argument("--parser", default=PARSER)
    parser.add_argument("--generator", default=GENERATOR)
    options = parser.parse_args()
    sentences = sentences_of(options.text, range(15, 26), 300)
    texts = amrjax.load(options.generator).generate(amrjax.load(options.parser).parse(sentences))
    for metric in (sacrebleu.BLEU(), sacrebleu.CHRF(word_order=2)):
        print(metric.corpus_score(texts, [sentences]))


if __name__ == "__main__":
    main()
