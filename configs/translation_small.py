"""Every system of Song et al. 2019 at a size for a laptop, on untokenised text."""

from ml_collections import ConfigDict

import amrjax


def get_config(variant: str = "dual2seq") -> ConfigDict:
    """Returns the config of a variant.

    The variants are those of `translation_nc11`. Those that read dependency trees or semantic
    roles need `data.train`. For those that read AMR, the built-in parser parses Multi30k.
    """
    config = amrjax.preset(f"translation_nc11:{variant}")
    if config.model.graph_encoder == "none" or config.data.graphs in ("amr", "self"):
        config.data.dataset = "multi30k"
    config.features.update(pieces=3_000, node_words=5_000, tokenise=False)
    config.features.update(paths=200, rare_paths="back_off")
    config.model.update(width=160, transitions=3, tied_output=True, dropout=0.15)
    config.model.update(layers=2, heads=4, feed_forward=384, relation_width=32)
    config.loss.label_smoothing = 0.1
    config.batch.update(tokens=1_024, max_rows=0, buckets=12)
    config.optimiser.update(schedule="linear", learning_rate=0.005, warmup_steps=200)
    config.optimiser.update(beta2=0.98, weight_decay=0.05, clip_norm=1.0)
    config.train.update(steps=6_000, eval_every=2_000, checkpoint_every=1_000, select_by="bleu")
    config.score.update(tokeniser="13a", cased_ter=False)
    if config.model.decoder == "transformer":
        config.model.update(dropout=0.1, attention_dropout=0.0)
        config.optimiser.update(learning_rate=0.003, warmup_steps=400)
        config.train.steps = 10_000
    return config
