"""The config keys under `data` and `features`: which data is read, and how it becomes ids."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Gt, Le

from amrjax.config.ranges import Count, Positive, require

GraphKind = Literal["amr", "variable_free", "dep", "srl", "self"]
SplitName = Literal["train", "dev", "test"]
AMR_DATASETS = (
    "synthetic",
    "little_prince",
    "qald9",
    "open_amr",
    "ldc2015e86",
    "ldc2017t10",
    "ldc2020t02",
)
PARALLEL_DATASETS = ("multi30k", "wmt16")
PATH_KEYS = ("data.train", "data.dev", "data.test", "data.manual_dir")
NOT_EXPORTED = "(not exported)"
"""In an exported model's config, this stands for the path of its owner's data."""


@dataclass(frozen=True)
class DataSettings:
    """The files or the dataset that examples are read from."""

    dataset: str = ""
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
        require(
            bool(self.dataset or self.train),
            "set data.train: a PENMAN file or, to translate, the prefix P of P.en, P.de and graphs",
        )


@dataclass(frozen=True)
class FeatureSettings:
    """The sizes of the vocabularies, and how text is preprocessed."""

    pieces: Annotated[int, Gt(300)] = 10_004
    paths: Annotated[int, Ge(0), Le(50_000)] = 5_000
    rare_paths: Literal["other", "back_off"] = "other"
    arc_labels: Annotated[int, Gt(0), Le(1_000)] = 62
    node_words: Positive = 40_000
    max_neighbours: Count = 0
    lowercase: bool = False
    tokenise: bool = False
