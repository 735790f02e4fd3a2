"""T5-small, fine-tuned with the graph's relations and back-parsing. It trains on Little Prince."""

from ml_collections import ConfigDict

import amrjax
from amrjax.config.variants import T5, variant_keys


def get_config(variant: str = "both_integrated") -> ConfigDict:
    """Returns the config of one of the rows of Bai et al.'s tables, or of `plain` T5."""
    config = amrjax.default_config()
    config.data.dataset = "little_prince"
    config.features.update(paths=200, arc_labels=30)
    config.model.update(pretrained="google-t5/t5-small", layout="text")
    config.model.update(relation_width=32, biaffine_width=64, label_embeddings="independent")
    config.model.update(dropout=0.1, attention_dropout=0.1)
    config.loss.label_smoothing = 0.0
    config.batch.update(tokens=320, rows_multiple=1, buckets=6)
    config.optimiser.update(schedule="linear", learning_rate=0.001, warmup_steps=30)
    config.optimiser.update(beta2=0.999, clip_norm=1.0, freeze_pieces=True)
    config.train.update(steps=800, log_every=20, eval_every=400, checkpoint_every=200)
    config.train.keep_checkpoints = 1
    config.search.update(length_ratio=1.0, min_padded_length=64)
    config.update_from_flattened_dict(variant_keys(T5, variant))
    return config
