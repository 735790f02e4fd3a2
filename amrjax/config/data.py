"""The config keys under `data` and `features`: which data is read, and how it becomes ids."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from annotated_types import Ge, Gt, Le

from amrjax.config.ranges import Count, Fraction, Positive

GraphKind = Literal["amr", "variable_free", "dep", "srl", "self"]
Container = Literal["amr", "json", "jsonl", "csv", "tsv", "umr"]
"""The kinds of file that hold AMR graphs. `amr` is plain PENMAN."""
SplitName = Literal["train", "dev", "test"]
AMR_DATASETS = (
    "synthetic",
    "little_prince",
    "qald9",
    "open_amr",
    "open_amr_wide",
    "ldc2015e86",
    "ldc2017t10",
    "ldc2020t02",
)
PARALLEL_DATASETS = ("multi30k", "wmt16")
PATH_KEYS = ("data.train", "data.dev", "data.test", "data.silver", "data.manual_dir")
NOT_EXPORTED = "(not exported)"
"""In an exported model's config, this stands for the path of its owner's data."""
_REPEAT = re.compile(r".+=[1-9][0-9]?")


class FileLayout(NamedTuple):
    """How a file holds its AMR graphs, as far as the user has said.

    Attributes:
        kind: The kind of file. If it is None, the file's suffix decides. `text` is plain lines.
        graph_column: The column or key of the graphs, if it has none of the usual names.
        sentence_column: The same for the sentences.
    """

    kind: Container | Literal["text"] | None = None
    graph_column: str = ""
    sentence_column: str = ""


BY_SUFFIX = FileLayout()


@dataclass(frozen=True)
class DataSettings:
    """The files or the dataset that examples are read from."""

    dataset: str = ""
    train: str = ""
    dev: str = ""
    test: str = ""
    silver: str = ""
    manual_dir: str = ""
    on_error: Literal["stop", "skip"] = "stop"
    max_words: Count = 0
    repeats: str = ""
    copies: Annotated[int, Gt(0), Le(99)] = 1
    exchanged: Fraction = 0.0
    source_language: str = "en"
    target_language: str = "de"
    join_bpe: bool = False
    graphs: GraphKind = "amr"
    graph_column: str = ""
    sentence_column: str = ""

    def __post_init__(self) -> None:
        if not all(map(_REPEAT.fullmatch, self.repeats.replace(",", " ").split())):
            example = "as in 'wiser=4,bio=2'"
            raise ValueError(f"data.repeats lists ids' starts with counts from 1 to 99, {example}")

    @property
    def layout(self) -> FileLayout:
        """How the files of `train`, `dev` and `test` hold their graphs."""
        return FileLayout(None, self.graph_column, self.sentence_column)

    @property
    def repeats_by_prefix(self) -> tuple[tuple[str, int], ...]:
        """The pairs in `repeats`: the start of an example's id, and how often an epoch has it."""
        pairs = (x.rpartition("=") for x in self.repeats.replace(",", " ").split())
        return tuple((prefix, int(count)) for prefix, _, count in pairs)


@dataclass(frozen=True)
class FeatureSettings:
    """The sizes of the vocabularies, and how text is preprocessed."""

    pieces: Annotated[int, Gt(300)] = 10_004
    paths: Annotated[int, Ge(0), Le(50_000)] = 5_000
    rare_paths: Literal["other", "back_off"] = "back_off"
    arc_labels: Annotated[int, Gt(0), Le(1_000)] = 62
    node_words: Positive = 40_000
    max_neighbours: Count = 0
    lowercase: bool = False
    tokenise: bool = False
