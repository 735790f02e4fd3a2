"""Flan-T5-base with the graph's relations and back-parsing, for an accelerator and LDC2017T10."""

from ml_collections import ConfigDict

import amrjax


def get_config(variant: str = "both_integrated") -> ConfigDict:
    """Returns the config of a variant. The variants are those of `t5_small`."""
    config = amrjax.preset(f"t5_small:{variant}")
    config.data.dataset = "ldc2017t10"
    config.features.update(paths=5_000, arc_labels=62)
    config.model.update(pretrained="google/flan-t5-base", relation_width=64, biaffine_width=128)
    config.batch.update(tokens=2_048, rows_multiple=8, buckets=12)
    config.optimiser.update(learning_rate=3e-4, warmup_steps=500, freeze_pieces=False)
    config.train.update(steps=10_000, log_every=100, eval_every=1_000, checkpoint_every=1_000)
    return config
