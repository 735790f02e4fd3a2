"""Back-parsing at a size for a laptop and a few thousand graphs. It trains on Little Prince."""

from ml_collections import ConfigDict

import amrjax
from amrjax.config.variants import BACKPARSING, variant_keys


def get_config(variant: str = "both_integrated") -> ConfigDict:
    """Returns the config of one of the rows of Bai et al.'s tables."""
    config = amrjax.default_config()
    config.data.dataset = "little_prince"
    config.features.update(pieces=1_200, paths=200, arc_labels=30)
    config.model.update(width=128, layers=2, heads=4, feed_forward=256)
    config.model.update(relation_width=32, biaffine_width=32)
    config.model.update(dropout=0.2, attention_dropout=0.1, word_dropout=0.15)
    config.loss.node_weight = 0.3
    config.batch.tokens = 768
    config.optimiser.update(schedule="linear", learning_rate=0.003, warmup_steps=300)
    config.optimiser.update(weight_decay=0.1, clip_norm=1.0)
    config.train.update(steps=8_000, log_every=50, eval_every=2_000, checkpoint_every=500)
    config.search.update(alpha=2.2, length_ratio=2.0)
    config.update_from_flattened_dict(variant_keys(BACKPARSING, variant))
    return config
