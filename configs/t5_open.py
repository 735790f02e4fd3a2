"""An adapter for T5-small that writes ordinary English. It trains on `open_amr`."""

from ml_collections import ConfigDict

import amrjax
from amrjax.config.variants import T5, variant_keys


def get_config(variant: str = "both_integrated") -> ConfigDict:
    """Returns the config of one of the rows of Bai et al.'s tables, or of `plain` T5."""
    config = amrjax.default_config()
    config.data.update(dataset="open_amr", max_words=50)
    config.data.repeats = "little_prince=2,qald9=4,wiser=4,bio=2"
    config.features.update(paths=200, arc_labels=30, node_words=10_000)
    config.model.update(pretrained="google-t5/t5-small", adapter_rank=20)
    config.model.update(relation_width=32, biaffine_width=64, label_embeddings="independent")
    config.model.update(dropout=0.05, attention_dropout=0.0, feedback_dropout=0.1)
    config.loss.label_smoothing = 0.0
    config.batch.update(tokens=512, rows_multiple=1)
    config.optimiser.update(schedule="linear", learning_rate=0.003, warmup_steps=50)
    config.optimiser.update(beta2=0.999, clip_norm=1.0)
    config.train.update(steps=10_000, log_every=50, eval_every=1_000, checkpoint_every=250)
    config.train.keep_checkpoints = 1
    config.search.update(length_ratio=1.0, min_padded_length=64)
    config.update_from_flattened_dict(variant_keys(T5, variant))
    return config
