"""The config keys under `model`, which describe the network."""

from dataclasses import dataclass
from typing import Literal

from amrjax.config.ranges import Count, Fraction, Positive, require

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
    layout: Literal["text", "compact"] = "text"
    copy: bool = False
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
    node_prediction: bool = False
    node_feedback: bool = False
    edge_prediction: bool = False
    edge_feedback: bool = False
    feedback: Literal["paper", "word_aware"] = "paper"
    coverage: bool = False
    decoder_relations: bool = False
    label_embeddings: Literal["shared", "independent"] = "shared"
    biaffine_width: Positive = 512
    feedback_dropout: Fraction = 0.3
    dtype: Literal["auto", "float32", "bfloat16"] = "auto"
    rematerialise: bool = False

    def __post_init__(self) -> None:
        require(self.width % 2 == 0, "model.width must be even")
        require(self.width % self.heads == 0, "model.width must be a multiple of model.heads")
        require(
            (self.source_encoder, self.graph_encoder) != ("none", "none"),
            "model.source_encoder and model.graph_encoder cannot both be none",
        )
        subword_encoder = (
            "transformer" if self.graph_encoder in GRAPH_ENCODERS else self.graph_encoder
        )
        parts = (self.source_encoder, self.graph_encoder, self.decoder)
        require(
            not self.back_parses or parts == ("none", subword_encoder, "transformer"),
            "node and edge prediction need the graph Transformer alone, with a Transformer decoder",
        )
        require(
            self.task in ("auto", "parsing", self._task_of_encoders),
            f"model.task={self.task} does not fit model.source_encoder={self.source_encoder}",
        )
        require(
            not self.writes_graphs or parts[1:] == ("none", "transformer"),
            "model.task=parsing needs model.source_encoder, model.graph_encoder=none and a "
            "Transformer decoder, as in the presets parser_small and t5_parser",
        )
        encoders = ("transformer", "none") if self.writes_graphs else ("none", "transformer")
        require(
            not self.pretrained or parts == (*encoders, "transformer"),
            "model.pretrained needs the graph Transformer alone, with a Transformer decoder, or a "
            "parser with model.source_encoder=transformer",
        )
        require(
            not self.pretrained or not (self.copy or self.share_layers),
            "model.copy and model.share_layers are for models without model.pretrained",
        )
        require(
            bool(self.pretrained) or not self.adapter_rank,
            "model.adapter_rank needs model.pretrained",
        )
        require(
            (bool(self.pretrained) and not self.writes_graphs) or self.layout == "text",
            "model.layout=compact is for generation with model.pretrained",
        )
        for head in ("node", "edge"):
            require(
                getattr(self, f"{head}_prediction") or not getattr(self, f"{head}_feedback"),
                f"model.{head}_feedback needs model.{head}_prediction: turn both on or both off",
            )

    @property
    def task_name(self) -> str:
        """The name of the model's task. With `task="auto"`, it follows from the encoders."""
        return self._task_of_encoders if self.task == "auto" else self.task

    @property
    def _task_of_encoders(self) -> str:
        return "generation" if self.source_encoder == "none" else "translation"

    @property
    def writes_graphs(self) -> bool:
        """Whether the decoder's target is a graph, and not a sentence."""
        return self.task == "parsing"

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
    def uses_coverage(self) -> bool:
        """Whether the decoder is told which nodes the sentence has already expressed.

        This coverage signal needs word-aware feedback and `node_feedback`.
        """
        return self.coverage and self.aligns_words and self.node_feedback

    @property
    def uses_decoder_relations(self) -> bool:
        """Whether the decoder is told the graph path from the last expressed node to each node.

        This needs word-aware feedback and `edge_feedback`.
        """
        return self.decoder_relations and self.aligns_words and self.edge_feedback

    @property
    def copies(self) -> bool:
        """Whether the model has a copy mechanism, which needs a graph to copy labels from."""
        return self.copy and self.graph_encoder != "none"

    @property
    def encoders(self) -> dict[str, str]:
        """Maps each input that the model reads, `source` or `graph`, to its encoder's name.

        The inputs are in the order in which the decoder attends to them.
        """
        chosen = {"source": self.source_encoder, "graph": self.graph_encoder}
        return {name: encoder for name, encoder in chosen.items() if encoder != "none"}
