"""Bai et al. 2020 at full size on LDC2015E86."""

from ml_collections import ConfigDict

import amrjax


def get_config(variant: str = "both_integrated") -> ConfigDict:
    """Returns the config of a variant. The variants are those of `backparsing_ldc2017t10`."""
    config = amrjax.preset(f"backparsing_ldc2017t10:{variant}")
    config.data.dataset = "ldc2015e86"
    config.loss.node_weight, config.model.feedback_dropout = 0.01, 0.3
    return config
