"""The config keys under `loss`, `batch`, `optimiser` and `train`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Gt, Le

from amrjax.config.ranges import Count, Fraction, Positive, Weight


@dataclass(frozen=True)
class LossSettings:
    """The weights and criteria of the loss, which is Eq. 17 of Bai et al."""

    label_smoothing: Fraction = 0.1
    node_criterion: Literal["cross_entropy", "squared_error"] = "cross_entropy"
    node_weight: Weight = 0.1
    edge_weight: Weight = 0.1
    alignment_weight: Weight = 0.3


@dataclass(frozen=True)
class BatchSettings:
    """The size of a batch, and the number of different batch shapes."""

    tokens: Positive = 2_048
    max_rows: Count = 0
    rows_multiple: Positive = 8
    length_multiple: Annotated[int, Gt(0), Le(128)] = 1
    buckets: Positive = 12


@dataclass(frozen=True)
class OptimiserSettings:
    """The settings of Adam and of its learning-rate schedule."""

    schedule: Literal["noam", "linear", "constant"] = "noam"
    learning_rate: Annotated[float, Gt(0)] = 0.5
    warmup_steps: Count = 16_000
    beta1: Fraction = 0.9
    beta2: Fraction = 0.98
    weight_decay: Weight = 0.0
    clip_norm: Weight = 0.0
    freeze_pieces: bool = False


@dataclass(frozen=True)
class TrainSettings:
    """The length of training, and how often it logs, evaluates and saves."""

    steps: Positive = 500_000
    epochs: Weight = 0.0
    log_every: Positive = 100
    eval_every: Positive = 5_000
    checkpoint_every: Positive = 5_000
    keep_checkpoints: Positive = 3
    select_by: Literal["bleu", "chrf", "smatch", "loss", "last"] = "bleu"
    patience: Count = 0
    accumulation: Positive = 1
    shard_weights: bool = False
    deterministic: bool = False
    init_from: str = ""

    @property
    def dev_score(self) -> str:
        """The name of the dev score that is reported, and that may select the model."""
        return "loss" if self.select_by == "last" else self.select_by
