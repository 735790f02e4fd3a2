"""Says which config keys can have no effect on a run, and why.

Every default is the best value for a model that has the part in question. A model without that
part turns the key off. If the user set the key, that is a mistake, and it is refused.
"""

import dataclasses
import fnmatch
import operator
from collections.abc import Callable, Iterable
from typing import Any

from amrjax.config.settings import Settings
from amrjax.runtime.errors import AmrjaxError

Rule = tuple[str, Callable[[Settings], object], str]
"""Some keys, the condition under which they have an effect, and the reason to give otherwise."""

# A rule sees the settings after the earlier rules have turned their keys off.
_RULES: list[Rule] = [
    ("data.dataset", lambda s: not s.data.train,
     "data.train replaces all the splits of a dataset"),
    ("data.silver", lambda s: s.data.dataset == "open_amr_wide", "it is for open_amr_wide"),
    ("data.exchanged", lambda s: s.task != "translation", "it is for English with its AMR"),
    ("data.source_language data.target_language data.join_bpe", lambda s: s.task == "translation",
     "it is for translation"),
    ("features.lowercase features.tokenise search.no_repeat score.*", lambda s: s.task != "parsing",
     "a parser writes graphs, and not sentences"),
    ("search.require_names search.negation_penalty search.rerank", lambda s: s.task == "generation",
     "it is for generation"),
    ("model.target search.frame_penalty", lambda s: s.task == "parsing", "it is for parsing"),
    ("search.coverage_penalty", lambda s: s.model.is_anchored,
     "it is for a parser with model.target=anchored"),
    ("search.alpha", lambda s: s.search.penalty == "gnmt", "it needs search.penalty=gnmt"),
    ("search.int8", lambda s: s.model.decoder == "transformer", "it needs a Transformer decoder"),
    ("train.steps", lambda s: not s.train.epochs, "train.epochs sets the length of the run"),
    ("features.pieces model.width model.layers model.heads model.feed_forward model.tied_output "
     "model.share_layers model.copy", lambda s: not s.model.pretrained,
     "model.pretrained decides the subwords and the layers"),
    ("model.adapter_rank search.shortlist", lambda s: s.model.pretrained,
     "it needs model.pretrained"),
    ("model.layout", lambda s: s.model.pretrained and s.task == "generation",
     "it is for generation with model.pretrained"),
    ("model.layers model.heads model.feed_forward model.share_layers model.attention_dropout",
     lambda s: s.model.has_transformer, "the model has no Transformer"),
    ("model.copy", lambda s: s.model.graph_encoder != "none", "there is no graph to copy from"),
    ("model.transitions", lambda s: s.model.graph_encoder == "grn", "the model has no GRN"),
    ("features.max_neighbours", lambda s: s.model.reads_edges, "the model has no GRN"),
    ("model.graph_relations", lambda s: s.model.reads_subword_graph,
     "the model has no graph Transformer"),
    ("model.graph_positions", lambda s: s.model.graph_relations,
     "only a graph Transformer with model.graph_relations can do without positions"),
    ("model.node_prediction model.edge_prediction",
     lambda s: s.task == "generation" and s.model.reads_subword_graph
     and s.model.decoder == "transformer",
     "node and edge prediction need the graph Transformer alone, with a Transformer decoder"),
    ("model.node_feedback loss.node_weight loss.node_criterion", lambda s: s.model.node_prediction,
     "it needs model.node_prediction"),
    ("model.edge_feedback model.biaffine_width loss.edge_weight features.arc_labels",
     lambda s: s.model.edge_prediction, "it needs model.edge_prediction"),
    ("model.feedback model.feedback_dropout", lambda s: s.model.has_feedback,
     "it needs model.node_feedback or model.edge_feedback"),
    ("model.label_embeddings", lambda s: s.model.edge_feedback, "it needs model.edge_feedback"),
    ("loss.alignment_weight", lambda s: s.model.aligns_words, "it needs word-aware feedback"),
    ("model.coverage", lambda s: s.model.aligns_words and s.model.node_feedback,
     "it needs model.node_feedback and model.feedback=word_aware"),
    ("model.decoder_relations", lambda s: s.model.aligns_words and s.model.edge_feedback,
     "it needs model.edge_feedback and model.feedback=word_aware"),
    ("features.paths features.rare_paths",
     lambda s: s.model.graph_relations or s.model.has_feedback,
     "the model reads no paths between nodes"),
    ("model.relation_width",
     lambda s: s.model.graph_relations or s.model.has_feedback or s.model.reads_edges,
     "the model embeds no relations"),
]  # fmt: skip
_SWITCHES = """
    data.join_bpe features.lowercase features.tokenise model.copy model.share_layers
    model.graph_relations model.node_prediction model.edge_prediction model.node_feedback
    model.edge_feedback model.coverage model.decoder_relations search.require_names search.rerank
    search.int8 search.shortlist
"""
_OFF: dict[str, Any] = {
    **dict.fromkeys(_SWITCHES.split(), False),
    **dict.fromkeys(["features.max_neighbours", "model.adapter_rank", "search.no_repeat"], 0),
    **dict.fromkeys(["model.attention_dropout", "model.feedback_dropout", "data.exchanged"], 0.0),
    "search.negation_penalty": 0.0,
    "search.coverage_penalty": 0,
    "model.target": "spelled",
    **dict.fromkeys(["data.dataset", "data.silver"], ""),
    "model.layout": "text",
}


def turn_off_unused(settings: Settings) -> Settings:
    """Returns the settings with each part turned off that the model cannot have."""
    return _apply_rules(settings)[0]


def unused_keys(settings: Settings, keys: Iterable[str]) -> dict[str, str]:
    """Returns those of the keys whose values can have no effect, each with the reason.

    A key that is off is never among them, since it says what is true.
    """
    reasons = _apply_rules(settings)[1]
    return {
        key: reason
        for key in sorted(keys)
        for pattern, reason in reasons.items()
        if fnmatch.fnmatch(key, pattern) and operator.attrgetter(key)(settings) != _OFF.get(key)
    }


def refuse_unused(unused: dict[str, str]) -> None:
    """Raises an error that names each key and its reason, if there are any."""
    if unused:
        causes = (f"{key} can have no effect, since {reason}" for key, reason in unused.items())
        raise AmrjaxError("bad config: " + "; ".join(causes))


def _apply_rules(settings: Settings) -> tuple[Settings, dict[str, str]]:
    reasons: dict[str, str] = {}
    for keys, has_effect, reason in _RULES:
        for key in () if has_effect(settings) else keys.split():
            reasons.setdefault(key, reason)
            if key in _OFF:
                section, name = key.split(".")
                values = dataclasses.replace(getattr(settings, section), **{name: _OFF[key]})
                settings = dataclasses.replace(settings, **{section: values})
    return settings, reasons
