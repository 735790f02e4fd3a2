"""The baseline of Bai et al. 2020 at full size on LDC2015E86: no back-parsing."""

from ml_collections import ConfigDict

import amrjax


def get_config() -> ConfigDict:
    """Returns the `baseline` variant of `backparsing_ldc2017t10`, on the earlier corpus."""
    config = amrjax.preset("backparsing_ldc2017t10:baseline")
    config.data.dataset = "ldc2015e86"
    return config
