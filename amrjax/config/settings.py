"""The settings of a whole run. `docs/configs.md` says what each key does."""

import dataclasses
from dataclasses import dataclass
from typing import Annotated, ClassVar

from annotated_types import Ge, Lt

from amrjax.config.data import (
    DataSettings,
    FeatureSettings,
    GraphKind,
)
from amrjax.config.extensions import ExtensionKeys
from amrjax.config.model import ModelSettings
from amrjax.config.scoring import ScoreSettings
from amrjax.config.search import SearchSettings
from amrjax.config.training import BatchSettings, LossSettings, OptimiserSettings, TrainSettings


@dataclass(frozen=True, kw_only=True)
class Settings:
    """All the sections of a config.

    `extensions` has the settings of each user-registered encoder, loss term or dataset in use.
    """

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
    extensions: dict[str, ExtensionKeys] = dataclasses.field(default_factory=dict, hash=False)

    @property
    def task(self) -> str:
        """The name of the run's task."""
        return self.model.task_name

    @property
    def graph_files(self) -> GraphKind | None:
        """The kind of graph that users must supply, or None if the model needs none."""
        unused = self.model.graph_encoder == "none" or self.data.graphs == "self"
        return None if unused else self.data.graphs

    @property
    def can_parse_sources(self) -> bool:
        """Whether the model reads the AMR of English source sentences, which a parser can make."""
        reads_both = self.graph_files == "amr" and self.task == "translation"
        return reads_both and self.data.source_language == "en"
