"""Dual2seq at a size for a laptop. Set `data.train`."""

from ml_collections import ConfigDict

import amrjax


def get_config() -> ConfigDict:
    return amrjax.preset("translation_small:dual2seq")
