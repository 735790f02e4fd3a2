"""Every config key, with its type, range and default. `docs/configs.md` says what each does.

A layer is handed its own section and no more. Stored configs are completed from these defaults,
so a new key's default must keep the behaviour that older models were trained with.
"""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal, get_args

from annotated_types import Ge, Gt, Le, Lt

Positive = Annotated[int, Gt(0)]
Count = Annotated[int, Ge(0)]
Weight = Annotated[float, Ge(0)]
Share = Annotated[float, Ge(0), Lt(1)]
GraphKind = Literal["amr", "variable_free", "dep", "srl", "self"]
Tokeniser = Literal["13a", "none", "intl", "char", "zh"]
ProtocolName = Literal["detokenised", "bai", "song"]
MAX_BEAM, MAX_RUN = 100, 32
ParallelDataset = Literal["multi30k", "wmt16"]
Dataset = Literal[
    "",
    "synthetic",
    "little_prince",
    "qald9",
    "ldc2015e86",
    "ldc2017t10",
    "ldc2020t02",
    ParallelDataset,
]


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise ValueError(message)


@dataclass(frozen=True)
class DataSettings:
    """Where the examples come from."""

    dataset: Dataset = ""
    train: str = ""
    dev: str = ""
    test: str = ""
    manual_dir: str = ""
    on_error: Literal["stop", "skip"] = "stop"
    max_words: Count = 0
    source_language: str = "en"
    target_language: str = "de"
    graphs: GraphKind = "amr"

    def __post_init__(self) -> None:
        _require(
            bool(self.dataset or self.train),
            "set data.train: a PENMAN file or, to translate, the prefix P of P.en, P.de and graphs",
        )


@dataclass(frozen=True)
class FeatureSettings:
    """How text and graphs become ids."""

    pieces: Annotated[int, Gt(300)] = 10_004
    paths: Annotated[int, Ge(0), Le(50_000)] = 5_000
    rare_paths: Literal["other", "back_off"] = "other"
    arc_labels: Annotated[int, Gt(0), Le(1_000)] = 62
    node_words: Positive = 40_000
    max_neighbours: Count = 0
    lowercase: bool = False
    tokenise: bool = False


@dataclass(frozen=True)
class ModelSettings:
    """Which encoders and decoder make the network, and their sizes."""

    source_encoder: Literal["none", "lstm", "transformer"] = "none"
    graph_encoder: Literal["none", "lstm", "grn", "transformer"] = "transformer"
    decoder: Literal["lstm", "transformer"] = "transformer"
    pretrained: str = ""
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
    dropout: Share = 0.3
    attention_dropout: Share = 0.3
    word_dropout: Share = 0.0
    node_prediction: bool = False
    node_feedback: bool = False
    edge_prediction: bool = False
    edge_feedback: bool = False
    label_embeddings: Literal["shared", "independent"] = "shared"
    biaffine_width: Positive = 512
    feedback_dropout: Share = 0.3
    dtype: Literal["auto", "float32", "bfloat16"] = "auto"
    rematerialise: bool = False

    def __post_init__(self) -> None:
        _require(self.width % 2 == 0, "model.width must be even")
        _require(self.width % self.heads == 0, "model.width must be a multiple of model.heads")
        _require(
            (self.source_encoder, self.graph_encoder) != ("none", "none"),
            "model.source_encoder and model.graph_encoder cannot both be none",
        )
        parts = (self.source_encoder, self.graph_encoder, self.decoder)
        _require(
            not self.back_parses or parts == ("none", "transformer", "transformer"),
            "node and edge prediction need the graph Transformer alone, with a Transformer decoder",
        )
        _require(
            not self.pretrained or parts == ("none", "transformer", "transformer"),
            "model.pretrained needs the graph Transformer alone, with a Transformer decoder",
        )
        _require(
            not self.pretrained or not (self.copy or self.share_layers),
            "model.copy and model.share_layers are for models without model.pretrained",
        )
        for head in ("node", "edge"):
            _require(
                getattr(self, f"{head}_prediction") or not getattr(self, f"{head}_feedback"),
                f"model.{head}_feedback needs model.{head}_prediction: turn both on or both off",
            )

    @property
    def back_parses(self) -> bool:
        return self.node_prediction or self.edge_prediction

    @property
    def copies(self) -> bool:
        return self.copy and self.graph_encoder != "none"

    @property
    def translates(self) -> bool:
        return self.source_encoder != "none"


@dataclass(frozen=True)
class LossSettings:
    """The terms of Eq. 17 of Bai et al."""

    label_smoothing: Share = 0.1
    node_criterion: Literal["cross_entropy", "squared_error"] = "cross_entropy"
    node_weight: Weight = 0.01
    edge_weight: Weight = 0.1


@dataclass(frozen=True)
class BatchSettings:
    """How examples are grouped into batches of a few shapes."""

    tokens: Positive = 2_048
    max_rows: Count = 0
    rows_multiple: Positive = 8
    buckets: Positive = 12

    def __post_init__(self) -> None:
        _require(
            self.max_rows == 0 or self.max_rows >= self.rows_multiple,
            "batch.max_rows must be 0 or at least batch.rows_multiple",
        )


@dataclass(frozen=True)
class OptimiserSettings:
    """Adam and its schedule."""

    schedule: Literal["noam", "linear", "constant"] = "noam"
    learning_rate: Annotated[float, Gt(0)] = 0.5
    warmup_steps: Count = 16_000
    beta1: Share = 0.9
    beta2: Share = 0.98
    weight_decay: Weight = 0.0
    clip_norm: Weight = 0.0
    freeze_pieces: bool = False


@dataclass(frozen=True)
class TrainSettings:
    """How long the loop runs, and what it does on the way."""

    steps: Positive = 500_000
    log_every: Positive = 100
    eval_every: Positive = 5_000
    checkpoint_every: Positive = 5_000
    keep_checkpoints: Positive = 3
    select_by: Literal["bleu", "chrf", "loss"] = "bleu"
    patience: Count = 0
    accumulation: Positive = 1
    shard_weights: bool = False
    init_from: str = ""


@dataclass(frozen=True)
class SearchSettings:
    """Beam search."""

    beam: Annotated[int, Gt(0), Le(MAX_BEAM)] = 5
    penalty: Literal["gnmt", "mean"] = "gnmt"
    alpha: Weight = 1.0
    length_ratio: Weight = 3.0
    length_margin: Annotated[int, Gt(1)] = 16
    no_repeat: Annotated[int, Ge(0), Le(MAX_RUN)] = 0
    require_names: bool = False
    rerank: bool = False


@dataclass(frozen=True)
class ScoreSettings:
    """The options of sacrebleu."""

    lowercase: bool = False
    tokeniser: Tokeniser = "13a"
    cased_ter: bool = False


PROTOCOLS: dict[ProtocolName, ScoreSettings] = {
    "detokenised": ScoreSettings(),
    "bai": ScoreSettings(lowercase=True, tokeniser="none"),
    "song": ScoreSettings(tokeniser="none", cased_ter=True),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A whole run."""

    __pydantic_config__: ClassVar = {"extra": "forbid", "allow_inf_nan": False}

    seed: Annotated[int, Ge(0), Lt(2**31)] = 0
    data: DataSettings
    features: FeatureSettings
    model: ModelSettings
    loss: LossSettings
    batch: BatchSettings
    optimiser: OptimiserSettings
    train: TrainSettings
    search: SearchSettings
    score: ScoreSettings

    def __post_init__(self) -> None:
        data, translates = self.data, self.model.translates
        if data.dataset in get_args(ParallelDataset):
            _require(
                translates and self.graph_files is None,
                f"{data.dataset} is parallel text without graphs, which this model cannot train on",
            )
            _require(
                {data.source_language, data.target_language} == {"en", "de"},
                f"the languages of {data.dataset} are en and de",
            )
        elif data.dataset:
            _require(not translates, f"{data.dataset} has no source sentences to translate")
        _require(not (translates and self.search.rerank), "search.rerank is not for translation")
        _require(translates or data.graphs == "amr", "generation reads PENMAN: data.graphs is amr")
        _require(
            not translates or data.source_language != data.target_language,
            "data.source_language and data.target_language must differ",
        )

    @property
    def graph_files(self) -> GraphKind | None:
        """The kind of graph that users must supply, if any."""
        unused = self.model.graph_encoder == "none" or self.data.graphs == "self"
        return None if unused else self.data.graphs
