"""The part of a run's settings that decides its vocabulary and its arrays."""

from dataclasses import dataclass
from typing import Literal

from amrjax.config.data import FeatureSettings
from amrjax.config.settings import Settings
from amrjax.formats.limits import MAX_ALIGNED_POSITIONS, MAX_POSITIONS

GraphForm = Literal["none", "linearised", "nodes", "subwords"]
"""An encoder reads a graph as a sequence of tokens, as whole-word nodes, or as subwords."""

_BUILT_IN: dict[str, GraphForm] = {"none": "none", "lstm": "linearised", "grn": "nodes"}


@dataclass(frozen=True)
class FeatureSpec:
    """Says which arrays to make from each example.

    Code that makes features sees no other settings, and prepared data is cached under a hash of
    this object. So any config change that affects the features also changes that hash.

    Attributes:
        limits: The config keys under `features`.
        source: Whether an encoder reads the source sentence.
        graph: The form in which an encoder reads the graph.
        relations: Whether it gets the path between each pair of nodes.
        edges: Whether it gets the list of edges.
        copyable_labels: Whether the decoder can copy node labels.
        gold_nodes: Whether training needs the nodes of each target word.
        gold_arcs: Whether training needs the graph's edges, projected onto the target.
        graph_target: Whether the target is the graph, as it is for a parser.
        anchored_target: Whether that graph points at the words and values of the sentence.
        annotated: Whether the graph is read with its grammar, and maybe a sentence with gaps.
        max_positions: The most subwords that the graph's encoder may be given.
    """

    limits: FeatureSettings
    source: bool
    graph: GraphForm
    relations: bool
    edges: bool
    copyable_labels: bool
    gold_nodes: bool
    gold_arcs: bool
    graph_target: bool
    anchored_target: bool
    annotated: bool
    max_positions: int

    @classmethod
    def of(cls, settings: Settings) -> "FeatureSpec":
        """Returns the specification of the arrays that a model with these settings needs.

        A user-registered graph encoder gets the graph's subwords and its list of edges.
        """
        model = settings.model
        graph = _BUILT_IN.get(model.graph_encoder, "subwords")
        return cls(
            limits=settings.features,
            source="source" in model.encoders,
            graph=graph,
            relations=graph == "subwords" and (model.graph_relations or model.aligns_words),
            edges=model.reads_edges,
            copyable_labels=model.copy,
            gold_nodes=model.node_prediction or model.aligns_words,
            gold_arcs=model.edge_prediction,
            graph_target=model.writes_graphs,
            anchored_target=model.is_anchored,
            annotated=model.is_annotated,
            max_positions=MAX_ALIGNED_POSITIONS if model.aligns_words else MAX_POSITIONS,
        )

    @property
    def needs_alignments(self) -> bool:
        """Whether the training examples must have their words aligned with nodes."""
        return self.gold_nodes or self.gold_arcs or self.annotated
