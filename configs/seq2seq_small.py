"""Seq2seq at a size for a laptop. It trains on Multi30k."""

from ml_collections import ConfigDict

import amrjax


def get_config() -> ConfigDict:
    """Returns the `seq2seq` variant of `translation_small`."""
    return amrjax.preset("translation_small:seq2seq")
