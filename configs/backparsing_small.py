"""Back-parsing at a size for a laptop and a few thousand graphs. It trains on Little Prince."""

from ml_collections import ConfigDict

import amrjax


def get_config(variant: str = "both_integrated") -> ConfigDict:
    """Returns the config of a variant. The variants are those of `backparsing_ldc2017t10`."""
    config = amrjax.preset(f"backparsing_ldc2017t10:{variant}")
    config.data.dataset = "little_prince"
    config.features.update(pieces=1_200, paths=200, rare_paths="back_off", arc_labels=30)
    config.features.update(lowercase=False, tokenise=False)
    config.model.update(width=128, layers=2, heads=4, feed_forward=256)
    config.model.update(relation_width=32, biaffine_width=32)
    config.model.update(dropout=0.2, attention_dropout=0.1, word_dropout=0.15, feedback_dropout=0.3)
    config.model.copy = True
    config.model.update(feedback="word_aware", coverage=True, decoder_relations=True)
    config.loss.node_weight = 0.3
    config.batch.update(tokens=768, buckets=12)
    config.optimiser.update(schedule="linear", learning_rate=0.003, warmup_steps=300)
    config.optimiser.update(weight_decay=0.1, clip_norm=1.0)
    config.train.update(steps=8_000, log_every=50, eval_every=2_000, checkpoint_every=500)
    config.search.update(alpha=2.2, length_ratio=2.0, require_names=True)
    config.score.tokeniser = "13a"
    return config
