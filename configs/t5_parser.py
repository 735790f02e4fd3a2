"""An adapter for T5-small that parses English into AMR. It trains on `open_amr`."""

from ml_collections import ConfigDict

import amrjax


def get_config() -> ConfigDict:
    """Returns the config."""
    config = amrjax.preset("t5_open:plain")
    config.model.update(task="parsing", source_encoder="transformer", graph_encoder="none")
    config.model.update(adapter_rank=28, layout="text")
    config.features.node_words = 20_000
    config.batch.tokens = 768
    config.train.select_by = "smatch"
    config.search.update(length_ratio=3.0, require_names=False, min_padded_length=32)
    config.search.negation_penalty = 0.0
    return config
