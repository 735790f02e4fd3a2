"""Parses public plain text, and writes the trusted pairs as a file for `data.silver`."""

import argparse
import logging
from pathlib import Path

from amrjax.datasets.plain_text import plain_sentences
from amrjax.runtime.files import open_atomically
from amrjax.storage.catalogue import GENERATOR, PARSER
from amrjax.workflows.self_training import self_train


def main() -> None:
    """Writes the pairs, and says how many were kept."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the PENMAN file to write")
    parser.add_argument("--parser", default=PARSER)
    parser.add_argument("--generator", default=GENERATOR)
    parser.add_argument("--manual-dir", default="", help="a folder of files downloaded by hand")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("amrjax").setLevel(logging.INFO)
    if arguments.output.exists():
        parser.error(f"{arguments.output} exists already")
    sentences = plain_sentences(arguments.manual_dir)
    with open_atomically(arguments.output) as file:
        pairs = list(self_train(arguments.parser, arguments.generator, sentences))
        file.writelines(pair.to_penman().encode() for pair in pairs)
    print(f"Kept {len(pairs):,} of {len(sentences):,} sentences")


if __name__ == "__main__":
    main()
