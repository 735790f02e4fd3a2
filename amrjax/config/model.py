"""The config keys under `model`, which describe the network."""

from dataclasses import dataclass
from typing import Literal

from amrjax.config.ranges import Count, Fraction, Positive

GRAPH_ENCODERS = ("none", "lstm", "grn", "transformer")


@dataclass(frozen=True)
class ModelSettings:
    """The choice of encoders and decoder, and their sizes."""

    task: Literal["auto", "generation", "translation", "parsing"] = "auto"
    source_encoder: Literal["none", "lstm", "transformer"] = "none"
    graph_encoder: str = "transformer"  # One of `GRAPH_ENCODERS`, or a registered name.
    decoder: Literal["lstm", "transformer"] = "transformer"
    pretrained: str = ""
    adapter_rank: Count = 0
    layout: Literal["text", "compact", "annotated"] = "annotated"
    target: Literal["anchored", "spelled"] = "anchored"
    copy: bool = True
    width: Positive = 512
    layers: Positive = 6
    share_layers: bool = False
    transitions: Positive = 10
    tied_output: bool = True
    heads: Positive = 8
    feed_forward: Positive = 2_048
    relation_width: Positive = 64
    graph_relations: bool = True
    graph_positions: bool = True
    dropout: Fraction = 0.3
    attention_dropout: Fraction = 0.3
    word_dropout: Fraction = 0.0
    node_prediction: bool = True
    node_feedback: bool = True
    edge_prediction: bool = True
    edge_feedback: bool = True
    feedback: Literal["paper", "word_aware"] = "word_aware"
    coverage: bool = True
    decoder_relations: bool = True
    label_embeddings: Literal["shared", "independent"] = "shared"
    biaffine_width: Positive = 512
    feedback_dropout: Fraction = 0.3
    dtype: Literal["auto", "float32", "bfloat16"] = "auto"
    rematerialise: bool = False

    @property
    def task_name(self) -> str:
        """The name of the model's task. With `task="auto"`, it follows from the encoders."""
        if self.task != "auto":
            return self.task
        return "generation" if self.source_encoder == "none" else "translation"

    @property
    def writes_graphs(self) -> bool:
        """Whether the decoder's target is a graph, and not a sentence."""
        return self.task == "parsing"

    @property
    def is_anchored(self) -> bool:
        """Whether it is a parser that points at its sentence's words and values."""
        return self.writes_graphs and self.target == "anchored"

    @property
    def is_annotated(self) -> bool:
        """Whether it is a generator that reads grammar and worded values, and fills gaps."""
        return self.layout == "annotated"

    @property
    def back_parses(self) -> bool:
        """Whether the decoder predicts nodes or edges as well as words."""
        return self.node_prediction or self.edge_prediction

    @property
    def has_feedback(self) -> bool:
        """Whether the node or edges predicted for each word are fed into the next decoder step."""
        return self.node_feedback or self.edge_feedback

    @property
    def aligns_words(self) -> bool:
        """Whether the decoder uses word-aware feedback.

        With it, each word is aligned with a node after the word has been chosen, and that alignment
        is fed into the next decoder step.
        """
        return self.has_feedback and self.feedback == "word_aware"

    @property
    def has_transformer(self) -> bool:
        """Whether an encoder or the decoder is a Transformer."""
        return "transformer" in (self.source_encoder, self.graph_encoder, self.decoder)

    @property
    def reads_subword_graph(self) -> bool:
        """Whether the graph's encoder reads subwords, as a Transformer and a user's encoder do."""
        return self.graph_encoder not in ("none", "lstm", "grn")

    @property
    def reads_edges(self) -> bool:
        """Whether the graph's encoder reads a list of edges, as a GRN and a user's encoder do."""
        return self.graph_encoder not in ("none", "lstm", "transformer")

    @property
    def encoders(self) -> dict[str, str]:
        """Maps each input that the model reads, `source` or `graph`, to its encoder's name.

        The inputs are in the order in which the decoder attends to them.
        """
        chosen = {"source": self.source_encoder, "graph": self.graph_encoder}
        return {name: encoder for name, encoder in chosen.items() if encoder != "none"}
