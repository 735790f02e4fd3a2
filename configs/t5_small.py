"""T5-small, fine-tuned with the graph's relations and back-parsing. It trains on Little Prince."""

from ml_collections import ConfigDict

import amrjax


def get_config(variant: str = "both_integrated") -> ConfigDict:
    """Returns the config of a variant.

    `plain` is T5 alone. The other variants are those of `backparsing_ldc2017t10`, and they add the
    graph's relations to T5.
    """
    plain = variant == "plain"
    config = amrjax.preset(f"backparsing_ldc2017t10:{'baseline' if plain else variant}")
    config.data.dataset = "little_prince"
    config.features.update(paths=200, rare_paths="back_off", arc_labels=30)
    config.features.update(lowercase=False, tokenise=False)
    config.model.update(pretrained="google-t5/t5-small", graph_relations=not plain)
    config.model.update(relation_width=32, biaffine_width=64)
    config.model.label_embeddings = "shared" if variant == "edge_shared" else "independent"
    config.model.update(dropout=0.1, attention_dropout=0.1, feedback_dropout=0.3)
    config.model.update(feedback="word_aware", coverage=True, decoder_relations=True)
    config.loss.update(label_smoothing=0.0, node_weight=0.1)
    config.batch.update(tokens=320, rows_multiple=1, buckets=6)
    config.optimiser.update(schedule="linear", learning_rate=0.001, warmup_steps=30)
    config.optimiser.update(beta2=0.999, clip_norm=1.0, freeze_pieces=True)
    config.train.update(steps=800, log_every=20, eval_every=400, checkpoint_every=200)
    config.train.keep_checkpoints = 1
    config.search.update(length_ratio=1.0, require_names=True, min_padded_length=64)
    config.search.negation_penalty = 2.0
    config.score.tokeniser = "13a"
    return config
