"""Bai et al. 2020 at full size on LDC2017T10. The defaults of all other keys are the paper's."""

from ml_collections import ConfigDict

import amrjax

NODE = {"model.node_prediction": True}
EDGE = {"model.edge_prediction": True}
NODE_INTEGRATED = NODE | {"model.node_feedback": True}
EDGE_INTEGRATED = EDGE | {"model.edge_feedback": True}

VARIANTS: dict[str, dict] = {
    # Table 5
    "baseline": {},
    "node": NODE,
    "node_integrated": NODE_INTEGRATED,
    "edge": EDGE,
    "edge_integrated": EDGE_INTEGRATED,
    "both": NODE | EDGE,
    "both_integrated": NODE_INTEGRATED | EDGE_INTEGRATED,
    # Table 1. Label embeddings are used only by feedback, so its rows have feedback on.
    "node_squared_error": {**NODE_INTEGRATED, "loss.node_criterion": "squared_error"},
    "node_cross_entropy": NODE_INTEGRATED,
    "edge_shared": EDGE_INTEGRATED,
    "edge_independent": {**EDGE_INTEGRATED, "model.label_embeddings": "independent"},
}


def get_config(variant: str = "both_integrated") -> ConfigDict:
    """Returns the config of one of `VARIANTS`, which are the rows of the paper's tables."""
    if variant not in VARIANTS:
        raise amrjax.AmrjaxError(f"no variant {variant}: the variants are {', '.join(VARIANTS)}")
    config = amrjax.default_config()
    config.data.dataset = "ldc2017t10"
    config.features.update(lowercase=True, tokenise=True)
    config.score.update(lowercase=True, tokeniser="none")
    # These two are from the authors' script for this corpus.
    config.loss.node_weight, config.model.feedback_dropout = 0.1, 0.5
    config.update_from_flattened_dict(VARIANTS[variant])
    return config
