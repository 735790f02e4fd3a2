"""Every system of Song et al. 2019 at a size for a laptop, on untokenised text."""

from ml_collections import ConfigDict

import amrjax
from amrjax.config.variants import TRANSLATION, variant_keys


def get_config(variant: str = "dual2seq") -> ConfigDict:
    """Returns the config of one of the paper's systems.

    Those that read dependency trees or semantic roles need `data.train`. For those that read AMR,
    the built-in parser parses Multi30k.
    """
    config = amrjax.default_config()
    config.data.max_words = 50
    config.features.update(pieces=3_000, node_words=5_000, paths=200, max_neighbours=6)
    config.model.update(source_encoder="lstm", graph_encoder="grn", decoder="lstm", copy=False)
    config.model.update(width=160, relation_width=32, transitions=3, dropout=0.15)
    config.batch.tokens = 1_024
    config.optimiser.update(schedule="linear", learning_rate=0.005, warmup_steps=200)
    config.optimiser.update(weight_decay=0.05, clip_norm=1.0)
    config.train.update(steps=6_000, eval_every=2_000, checkpoint_every=1_000)
    config.search.update(penalty="mean", length_ratio=2.0)
    config.model.update(layers=2, heads=4, feed_forward=384, attention_dropout=0.1)
    config.update_from_flattened_dict(variant_keys(TRANSLATION, variant))
    if config.data.graphs in ("amr", "self"):
        config.data.dataset = "multi30k"
    if config.model.decoder == "transformer":
        config.model.update(dropout=0.1, attention_dropout=0.0)
        config.optimiser.update(learning_rate=0.003, warmup_steps=400)
        config.train.steps = 10_000
    return config
