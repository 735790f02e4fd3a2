"""Trains the grammar tagger. With its defaults, this is the recipe of the built-in one.

    python launch/train_tagger.py amrjax/storage/built_in/taggers/t5-small.safetensors

`benchmarks/grammar.py` scores the result.
"""

import argparse
import logging

from etils import epath

from amrjax.datasets.treebanks import treebank_splits
from amrjax.storage.catalogue import PARSER
from amrjax.storage.manifest import read_model_info
from amrjax.storage.tagger import save_tagger
from amrjax.workflows.tagger import train_tagger


def main() -> None:
    """Trains a tagger on the treebanks, and saves it."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=epath.Path, help="the file to write")
    parser.add_argument("--model", default=PARSER, help="an adapter, whose backbone is used")
    parser.add_argument("--layers", type=int, default=2, help="the encoder's layers to run")
    parser.add_argument("--manual-dir", default="", help="a folder of files downloaded by hand")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("amrjax").setLevel(logging.INFO)
    info = read_model_info(arguments.model)
    if not info.backbone.frozen_checksum:
        parser.error("--model must be an adapter on a pretrained model")
    if not 0 < arguments.layers < (most := info.backbone.architecture(info.settings.model).layers):
        parser.error(f"--layers must be from 1 to {most - 1}")
    sentences = treebank_splits(arguments.manual_dir).train
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    save_tagger(arguments.output, train_tagger(info, sentences, layers=arguments.layers))


if __name__ == "__main__":
    main()
