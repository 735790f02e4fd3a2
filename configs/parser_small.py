"""A small Transformer that learns to parse from scratch. It trains on Little Prince."""

from ml_collections import ConfigDict

import amrjax


def get_config() -> ConfigDict:
    """Returns the config."""
    config = amrjax.default_config()
    config.data.dataset = "little_prince"
    config.features.pieces = 1_200
    config.model.update(task="parsing", source_encoder="transformer", graph_encoder="none")
    config.model.update(width=128, layers=2, heads=4, feed_forward=256)
    config.model.update(dropout=0.2, attention_dropout=0.1, word_dropout=0.15)
    config.batch.tokens = 768
    config.optimiser.update(schedule="linear", learning_rate=0.003, warmup_steps=300)
    config.optimiser.update(weight_decay=0.1, clip_norm=1.0)
    config.train.update(steps=8_000, log_every=50, eval_every=2_000, checkpoint_every=500)
    config.train.select_by = "smatch"
    return config
