"""Dual2seq at a size for a laptop. It trains on Multi30k, parsed by the built-in parser."""

from ml_collections import ConfigDict

import amrjax


def get_config() -> ConfigDict:
    """Returns the `dual2seq` variant of `translation_small`."""
    return amrjax.preset("translation_small:dual2seq")
