"""Rewrites 50 everyday sentences and 50 long ones from the news, as JSON lines for a judge."""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import amrjax
from amrjax.storage.catalogue import GENERATOR, PARSER
from benchmarks.round_trip import sentences_of

TENSES = ("past", "present", "future")


def inputs(news: Path, split: str) -> list[str]:
    """Returns the sentences on which to tune the checks (`dev`), or those that are reported."""
    everyday = Path(__file__).with_name("rewriting.txt" if split == "test" else "everyday.txt")
    long = sentences_of(news, range(20, 36), 100)[split == "test" :: 2]
    return everyday.read_text("utf-8").splitlines()[:50] + long


def rewritings(sentences: Sequence[str], generator: str, parser: str) -> Iterator[dict]:
    """Yields each sentence's result for each edit. Its tense is the next after the one it has."""
    model, reader = amrjax.load(generator), amrjax.load(parser)
    grammars = [x.metadata.get("grammar", "").partition(" ")[0] for x in reader.parse(sentences)]
    tenses = [next((TENSES[n - 2] for n in range(3) if TENSES[n] in x), "past") for x in grammars]
    for edit in ("negate", "swap", "paraphrase", *TENSES):
        own = [
            x
            for x, tense in zip(sentences, tenses, strict=True)
            if edit not in TENSES or edit == tense
        ]
        for source, text in zip(own, model.rewrite(own, edit, parser=reader), strict=True):
            yield {"edit": edit, "source": source, "text": text, "warnings": text.warnings}


def main() -> None:
    """Prints one line for each sentence and edit."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("news", type=Path, help="newstest2013.eng")
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--parser", default=PARSER)
    parser.add_argument("--generator", default=GENERATOR)
    options = parser.parse_args()
    for row in rewritings(inputs(options.news, options.split), options.generator, options.parser):
        print(json.dumps(row, ensure_ascii=False))


if __name__ == "__main__":
    main()
