"""A small Transformer that learns to parse from scratch. It trains on Little Prince."""

from ml_collections import ConfigDict

import amrjax


def get_config() -> ConfigDict:
    """Returns the config."""
    config = amrjax.preset("backparsing_small:baseline")
    config.model.update(task="parsing", source_encoder="transformer", graph_encoder="none")
    config.model.copy = False
    config.train.select_by = "smatch"
    config.search.update(alpha=1.0, length_ratio=3.0, require_names=False)
    return config
