"""Bai et al. 2020 at full size on LDC2017T10. The default sizes and optimiser are the paper's."""

from ml_collections import ConfigDict

import amrjax
from amrjax.config.variants import BACKPARSING, variant_keys


def get_config(variant: str = "both_integrated") -> ConfigDict:
    """Returns the config of one of the rows of the paper's tables."""
    config = amrjax.default_config()
    config.data.dataset = "ldc2017t10"
    config.features.update(lowercase=True, tokenise=True, rare_paths="other")
    config.model.update(feedback="paper", coverage=False, decoder_relations=False, copy=False)
    # These two are from the authors' script for this corpus.
    config.loss.node_weight, config.model.feedback_dropout = 0.1, 0.5
    config.search.update(require_names=False, negation_penalty=0.0, rerank=False)
    config.score.update(lowercase=True, tokeniser="none")
    config.update_from_flattened_dict(variant_keys(BACKPARSING, variant))
    return config
