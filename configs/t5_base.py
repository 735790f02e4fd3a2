"""Flan-T5-base with the graph's relations and back-parsing, for an accelerator and LDC2017T10."""

from ml_collections import ConfigDict

import amrjax
from amrjax.config.variants import T5, variant_keys


def get_config(variant: str = "both_integrated") -> ConfigDict:
    """Returns the config of one of the rows of Bai et al.'s tables, or of `plain` T5."""
    config = amrjax.default_config()
    config.data.dataset = "ldc2017t10"
    config.model.update(pretrained="google/flan-t5-base", layout="text")
    config.model.update(biaffine_width=128, label_embeddings="independent")
    config.model.update(dropout=0.1, attention_dropout=0.1)
    config.loss.label_smoothing = 0.0
    config.optimiser.update(schedule="linear", learning_rate=3e-4, warmup_steps=500)
    config.optimiser.update(beta2=0.999, clip_norm=1.0)
    config.train.update(steps=10_000, eval_every=1_000, checkpoint_every=1_000, keep_checkpoints=1)
    config.search.update(length_ratio=1.0, min_padded_length=64)
    config.update_from_flattened_dict(variant_keys(T5, variant))
    return config
