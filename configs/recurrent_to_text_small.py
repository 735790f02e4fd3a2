"""The recurrent AMR-to-text baselines of Bai et al.'s Table 2, small, on Little Prince."""

from ml_collections import ConfigDict

import amrjax
from amrjax.config.variants import variant_keys

VARIANTS = {"grn": {"model.graph_encoder": "grn"}, "lstm": {"model.graph_encoder": "lstm"}}


def get_config(variant: str = "grn") -> ConfigDict:
    """Returns the config of a variant: `grn` reads the graph, and `lstm` its linearisation."""
    config = amrjax.default_config()
    config.data.dataset = "little_prince"
    config.features.pieces = 1_200
    config.model.update(decoder="lstm", width=128, relation_width=32, transitions=4)
    config.model.update(word_dropout=0.15, copy=False)
    config.batch.tokens = 768
    config.optimiser.update(schedule="linear", learning_rate=0.003, warmup_steps=300)
    config.optimiser.update(weight_decay=0.1, clip_norm=1.0)
    config.train.update(steps=8_000, log_every=50, eval_every=2_000, checkpoint_every=500)
    config.search.update(require_names=False, negation_penalty=0.0, rerank=False)
    config.search.length_ratio = 4.0  # A node is a whole word here.
    config.update_from_flattened_dict(variant_keys(VARIANTS, variant))
    return config
