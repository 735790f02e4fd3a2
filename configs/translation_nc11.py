"""Every system of Song et al. 2019, at its size for News Commentary v11. Set `data.train`."""

from ml_collections import ConfigDict

import amrjax
from amrjax.config.variants import TRANSLATION, variant_keys


def get_config(variant: str = "dual2seq") -> ConfigDict:
    """Returns the config of one of the paper's systems."""
    config = amrjax.default_config()
    config.data.update(max_words=50, join_bpe=True)  # The authors' files are already cut with @@.
    config.features.update(pieces=8_500, max_neighbours=6, tokenise=True, rare_paths="other")
    config.model.update(source_encoder="lstm", graph_encoder="grn", decoder="lstm", copy=False)
    config.model.update(width=500, heads=10, feed_forward=2_000, tied_output=False)
    config.model.update(dropout=0.2, attention_dropout=0.1)
    config.loss.label_smoothing = 0.0
    config.batch.update(tokens=16_384, max_rows=128)
    config.optimiser.update(schedule="constant", learning_rate=5e-4, warmup_steps=0)
    config.optimiser.update(beta2=0.999, clip_norm=5.0)
    # 30 epochs of 226,000 pairs, with an evaluation after each.
    config.train.update(steps=53_000, eval_every=1_770, checkpoint_every=1_770, select_by="loss")
    config.search.update(penalty="mean", length_ratio=2.0)
    config.score.update(tokeniser="none", cased_ter=True)
    config.update_from_flattened_dict(variant_keys(TRANSLATION, variant))
    if config.data.graphs != "amr":  # The other graphs' nodes are words.
        config.features.node_words = 100_000
    if config.model.decoder == "transformer":
        config.loss.label_smoothing = 0.1
        config.optimiser.update(schedule="noam", learning_rate=1.0, warmup_steps=4_000, beta2=0.98)
    return config
