"""A tiny back-parsing model on the built-in synthetic corpus, which needs no download."""

from ml_collections import ConfigDict

import amrjax


def get_config() -> ConfigDict:
    """Returns `backparsing_small`, made smaller and without dropout."""
    config = amrjax.preset("backparsing_small")
    config.data.dataset = "synthetic"
    config.features.update(pieces=600, paths=100)
    config.model.update(width=64, feed_forward=128, relation_width=16, biaffine_width=32)
    config.model.update(dropout=0.0, attention_dropout=0.0, word_dropout=0.0, feedback_dropout=0.0)
    config.model.update(feedback="paper", coverage=False, decoder_relations=False)
    config.batch.update(tokens=512, buckets=1)
    config.optimiser.update(learning_rate=0.005, warmup_steps=100)
    config.train.update(steps=800, log_every=50, eval_every=400, checkpoint_every=400)
    config.search.alpha = 1.0
    return config
