"""The settings of a whole run. `docs/configs.md` says what each key does.

A stored config that lacks a key gets that key's default. So the default of a new key must keep
the behaviour that older models were trained with.
"""

import dataclasses
from dataclasses import dataclass
from typing import Annotated, ClassVar

from annotated_types import Ge, Lt

from amrjax.config.data import (
    AMR_DATASETS,
    PARALLEL_DATASETS,
    DataSettings,
    FeatureSettings,
    GraphKind,
)
from amrjax.config.extensions import ExtensionKeys
from amrjax.config.model import ModelSettings
from amrjax.config.ranges import require
from amrjax.config.scoring import ScoreSettings
from amrjax.config.search import SearchSettings
from amrjax.config.training import BatchSettings, LossSettings, OptimiserSettings, TrainSettings
from amrjax.runtime.errors import AmrjaxError


@dataclass(frozen=True, kw_only=True)
class Settings:
    """All the sections of a config, validated.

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

    def __post_init__(self) -> None:
        data, translates = self.data, self.task == "translation"
        if data.dataset in PARALLEL_DATASETS:
            is_parsed = data.dataset == "multi30k" and self.can_parse_sources
            require(
                translates and (self.graph_files is None or is_parsed),
                f"{data.dataset} is parallel text without graphs, which this model cannot train on",
            )
            require(
                {data.source_language, data.target_language} == {"en", "de"},
                f"the languages of {data.dataset} are en and de",
            )
        elif data.dataset in AMR_DATASETS:
            require(not translates, f"{data.dataset} has no source sentences to translate")
        require(not (translates and self.search.rerank), "search.rerank is not for translation")
        require(translates or data.graphs == "amr", f"{self.task} reads PENMAN: data.graphs is amr")
        require(
            not self.search.int8 or self.model.decoder == "transformer",
            "search.int8 is for a Transformer decoder",
        )
        scores = ("smatch", "loss") if self.model.writes_graphs else ("bleu", "chrf", "loss")
        require(
            self.train.select_by in scores,
            f"for {self.task}, train.select_by is one of {', '.join(scores)}",
        )
        for_sentences = {
            "features.lowercase": self.features.lowercase,
            "features.tokenise": self.features.tokenise,
            "search.no_repeat": self.search.no_repeat,
            "search.require_names": self.search.require_names,
            "search.rerank": self.search.rerank,
        }
        for key, value in for_sentences.items():
            require(not (value and self.model.writes_graphs), f"{key} is not for parsing")
        require(
            not translates or data.source_language != data.target_language,
            "data.source_language and data.target_language must differ",
        )

    def with_search(self, search: SearchSettings) -> "Settings":
        """Returns these settings with other search settings, if those suit the task."""
        try:
            return dataclasses.replace(self, search=search)
        except ValueError as error:
            raise AmrjaxError(str(error)) from None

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
