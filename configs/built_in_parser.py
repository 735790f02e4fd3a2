"""The built-in parser, on wide data, for an accelerator. See `docs/models.md`."""

from ml_collections import ConfigDict

import amrjax
from amrjax.config.variants import SIZES, variant_keys


def get_config(size: str = "base") -> ConfigDict:
    """Returns the config of the `base` or the `small` parser."""
    config = amrjax.preset("t5_open:plain")
    config.model.update(task="parsing", source_encoder="transformer", graph_encoder="none")
    config.features.node_words = 20_000
    config.search.update(length_ratio=3.0, min_padded_length=32)
    config.data.update(dataset="open_amr_wide", max_words=70, copies=2, exchanged=0.1)
    config.data.repeats = "little_prince=3,qald9=4,wiser=4,bio=2,isi=2,written=3,web=2"
    config.model.adapter_rank = 24
    config.batch.update(tokens=6_144, rows_multiple=8, length_multiple=8, buckets=8)
    config.optimiser.update(learning_rate=0.002, warmup_steps=100, beta2=0.99)
    config.train.update(epochs=3.0, select_by="last", eval_every=500, checkpoint_every=5_000)
    config.update_from_flattened_dict(variant_keys(SIZES, size))
    return config
