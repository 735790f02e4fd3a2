"""A tiny back-parsing model on the built-in synthetic corpus, which needs no download."""

from ml_collections import ConfigDict

import amrjax


def get_config() -> ConfigDict:
    """Returns the config."""
    config = amrjax.default_config()
    config.data.dataset = "synthetic"
    config.features.update(pieces=600, paths=100, arc_labels=30)
    config.model.update(width=64, layers=2, heads=4, feed_forward=128)
    config.model.update(relation_width=16, biaffine_width=32)
    config.model.update(dropout=0.0, attention_dropout=0.0, feedback_dropout=0.0)
    config.model.feedback = "paper"  # It trains faster, and is enough for this corpus.
    config.loss.node_weight = 0.3
    config.batch.update(tokens=512, buckets=1)
    config.optimiser.update(schedule="linear", learning_rate=0.005, warmup_steps=100)
    config.optimiser.update(weight_decay=0.1, clip_norm=1.0)
    config.train.update(steps=800, log_every=50, eval_every=400, checkpoint_every=400)
    config.search.length_ratio = 2.0
    return config
