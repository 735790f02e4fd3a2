"""An adapter for T5-small that writes ordinary English. It trains on `open_amr`."""

from ml_collections import ConfigDict

import amrjax


def get_config(variant: str = "both_integrated") -> ConfigDict:
    """Returns the config of a variant. The variants are those of `t5_small`."""
    config = amrjax.preset(f"t5_small:{variant}")
    config.data.update(dataset="open_amr", max_words=50)
    config.data.repeats = "little_prince=2,qald9=4,wiser=4,bio=2"
    config.features.node_words = 10_000
    config.model.update(adapter_rank=20, layout="compact")
    config.model.update(dropout=0.05, attention_dropout=0.0, feedback_dropout=0.1)
    config.batch.update(tokens=512, buckets=12)
    config.optimiser.update(learning_rate=0.003, warmup_steps=50, freeze_pieces=False)
    config.train.update(steps=10_000, log_every=50, eval_every=1_000, checkpoint_every=250)
    return config
