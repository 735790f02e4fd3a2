"""The baseline of Bai et al. 2020 at full size on LDC2017T10: no back-parsing."""

from ml_collections import ConfigDict

import amrjax


def get_config() -> ConfigDict:
    """Returns the `baseline` variant of `backparsing_ldc2017t10`."""
    return amrjax.preset("backparsing_ldc2017t10:baseline")
