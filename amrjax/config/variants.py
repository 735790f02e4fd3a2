"""The rows of the papers' tables, as the keys that each sets in a preset."""

from typing import Any

from amrjax.runtime.errors import AmrjaxError

Variants = dict[str, dict[str, Any]]

_NO_NODES = {"model.node_prediction": False, "model.node_feedback": False}
_NO_EDGES = {"model.edge_prediction": False, "model.edge_feedback": False}
_NO_FEEDBACK = {"model.node_feedback": False, "model.edge_feedback": False}

BACKPARSING: Variants = {
    # Table 5 of Bai et al.
    "baseline": _NO_NODES | _NO_EDGES,
    "node": _NO_EDGES | _NO_FEEDBACK,
    "node_integrated": _NO_EDGES,
    "edge": _NO_NODES | _NO_FEEDBACK,
    "edge_integrated": _NO_NODES,
    "both": _NO_FEEDBACK,
    "both_integrated": {},
    # Table 1. Label embeddings are used only by feedback, so its rows have feedback on.
    "node_squared_error": {**_NO_EDGES, "loss.node_criterion": "squared_error"},
    "node_cross_entropy": _NO_EDGES,
    "edge_shared": {**_NO_NODES, "model.label_embeddings": "shared"},
    "edge_independent": {**_NO_NODES, "model.label_embeddings": "independent"},
}
T5: Variants = BACKPARSING | {"plain": BACKPARSING["baseline"] | {"model.graph_relations": False}}
SIZES: Variants = {
    "base": {"model.pretrained": "google/flan-t5-base"},
    "small": {
        "model.pretrained": "google-t5/t5-small",
        "model.adapter_rank": 32,
        "optimiser.learning_rate": 0.004,
    },
}
"""The two sizes of the built-in models."""

_TRANSFORMER = {
    "model.source_encoder": "transformer",
    "model.graph_encoder": "none",
    "model.decoder": "transformer",
    "model.tied_output": True,
}

TRANSLATION: Variants = {
    "seq2seq": {"model.graph_encoder": "none"},
    "dual2seq": {},
    "dual2seq_linamr": {"model.graph_encoder": "lstm"},
    "dual2seq_dep": {"data.graphs": "dep"},
    "dual2seq_srl": {"data.graphs": "srl"},
    "dual2seq_self": {"data.graphs": "self"},
    "transformer": {**_TRANSFORMER, "model.share_layers": True},
    "transformer_unshared": _TRANSFORMER,
    # Not in Song et al.: it attends to the sentence and, through a graph Transformer, to its AMR.
    "dual_transformer": {**_TRANSFORMER, "model.graph_encoder": "transformer"},
}


def variant_keys(variants: Variants, name: str) -> dict[str, Any]:
    """Returns the keys that a variant sets, or raises an error that lists the variants."""
    if name not in variants:
        raise AmrjaxError(f"no variant {name}: the variants are {', '.join(variants)}")
    return variants[name]
