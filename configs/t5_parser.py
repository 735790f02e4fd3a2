"""An adapter for T5-small that parses English into AMR. It trains on `open_amr`."""

from ml_collections import ConfigDict

import amrjax


def get_config() -> ConfigDict:
    """Returns the config."""
    config = amrjax.preset("t5_open:plain")
    config.model.update(task="parsing", source_encoder="transformer", graph_encoder="none")
    config.model.adapter_rank = 28
    config.features.node_words = 20_000
    config.batch.tokens = 768
    config.train.select_by = "smatch"
    config.search.update(length_ratio=3.0, min_padded_length=32)
    return config
