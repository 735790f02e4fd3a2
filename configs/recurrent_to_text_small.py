"""The recurrent AMR-to-text baselines of Bai et al.'s Table 2, small, on Little Prince."""

from ml_collections import ConfigDict

import amrjax


def get_config(variant: str = "grn") -> ConfigDict:
    """Returns the config of a variant: `grn` reads the graph, and `lstm` its linearisation."""
    if variant not in ("grn", "lstm"):
        raise amrjax.AmrjaxError(f"no variant {variant}: the variants are grn, lstm")
    config = amrjax.preset("backparsing_small:baseline")
    config.model.update(graph_encoder=variant, decoder="lstm", transitions=4, dropout=0.3)
    config.model.update(feedback="paper", coverage=False, decoder_relations=False)
    config.model.copy = config.search.require_names = False
    config.search.update(alpha=1.0, length_ratio=4.0)  # A node is a whole word here.
    return config
