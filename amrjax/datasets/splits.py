"""Finds the train, dev and test splits that a run's settings name."""

import dataclasses
import heapq
import logging
import os
import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from amrjax.config.data import NOT_EXPORTED, GraphKind
from amrjax.config.extensions import find_extension
from amrjax.config.settings import Settings
from amrjax.datasets import amr_corpora, ldc, parallel_corpora
from amrjax.datasets.builder import Builder
from amrjax.datasets.open_amr import OpenAmr
from amrjax.datasets.open_amr_wide import OpenAmrWide
from amrjax.datasets.parsed_corpus import ParsedFiles
from amrjax.features.preprocessing import Preprocessor
from amrjax.formats.entries import Entry
from amrjax.formats.inputs import FileInputs
from amrjax.formats.listing import list_files
from amrjax.formats.parallel import ParallelFile, raise_count_error_first, zip_parallel
from amrjax.graphs.example import Example
from amrjax.runtime.cache import cache_dir, content_key
from amrjax.runtime.cache_entries import lock_of
from amrjax.runtime.errors import AmrjaxError
from amrjax.tasks.base import Task

log = logging.getLogger(__name__)

BUILDERS: dict[str, Callable[[Settings], Builder]] = {
    "synthetic": lambda s: amr_corpora.Synthetic(s.data),
    "little_prince": lambda s: amr_corpora.LittlePrince(s.data),
    "qald9": lambda s: amr_corpora.Qald9(s.data),
    "open_amr": lambda s: OpenAmr(s.data),
    "open_amr_wide": lambda s: OpenAmrWide(s.data),
    "ldc2015e86": lambda s: ldc.Ldc2015e86(s.data, s.features.tokenise),
    "ldc2017t10": lambda s: ldc.Ldc2017t10(s.data, s.features.tokenise),
    "ldc2020t02": lambda s: ldc.Ldc2020t02(s.data, s.features.tokenise),
    "multi30k": lambda s: parallel_corpora.Multi30k(s.data),
    "wmt16": lambda s: parallel_corpora.Wmt16(s.data),
}
_HELD_OUT_FRACTION, _MAX_HELD_OUT = 0.1, 1_000


@dataclass(frozen=True)
class Split:
    """One split of a built dataset, or a part of one.

    When dev examples are set aside from training data, `positions` holds their indices. If `inside`
    is true, the split is the examples at those indices (dev). Otherwise it is all the other
    examples (train).
    """

    preprocess: Preprocessor
    builder: Builder
    name: str
    positions: frozenset[int] = frozenset()
    inside: bool = False

    def __iter__(self) -> Iterator[Example]:
        """Yields the preprocessed examples."""
        return (self.preprocess(Example.from_json(x)) for x in self.records())

    def __len__(self) -> int:
        held = len(self.positions)
        return held if self.inside else self.builder.count(self.name) - held

    def with_graphs(self, path: str, kind: GraphKind) -> Iterator[Example]:
        """Yields the split's examples, with each graph replaced by one from the file `path`."""
        examples = list(map(Example.from_json, self.records()))
        entries = (Entry("the split", line, x) for line, x in enumerate(examples, 1))
        sources = ParallelFile("the split", "sentences", entries)
        pairs = raise_count_error_first(zip_parallel(sources, graphs=FileInputs(path).graphs(kind)))
        for entry, example in zip(pairs, examples, strict=True):
            yield self.preprocess(dataclasses.replace(example, graph=entry.example.graph))

    def records(self) -> Iterator[bytes]:
        """Yields each example's JSON, before preprocessing."""
        for position, record in enumerate(self.builder.records(self.name)):
            if (position in self.positions) == self.inside:
                yield record

    @property
    def description(self) -> dict[str, Any]:
        """The values that identify the split's content, which a work folder stores a hash of."""
        part = {"name": self.name, "positions": sorted(self.positions), "inside": self.inside}
        return {"dataset": self.builder.description, **part}


def open_split(task: Task, name: str) -> Split | None:
    """Returns the train, dev or test split, building its dataset first if it is not cached.

    The result is None only for a test split that the config does not provide.
    """
    found = _find(task, name)
    if found:
        builder, part = found
        builder.build()
        builder.report(part)
    if name == "test" or (name == "dev" and found):
        return found and Split(task.preprocessor, *found)
    if name == "train" and found and (task.settings.data.dev or _find(task, "dev")):
        return Split(task.preprocessor, *found)
    return _hold_out(task, name)


def _find(task: Task, name: str) -> tuple[Builder, str] | None:
    """Returns the TFDS builder that holds a split, and the split's name in that builder."""
    data = task.settings.data
    if (path := getattr(data, name)) == NOT_EXPORTED:
        raise AmrjaxError(f"the model was exported without its data: set data.{name} to a file")
    if not path and data.dataset in BUILDERS:
        builder = BUILDERS[data.dataset](task.settings)
        if task.reads_parallel_files and task.settings.graph_files:
            builder = ParsedFiles(builder.files)
        return (builder, name) if name in builder.files else None
    if not path and data.dataset:
        path = _registered_paths(task.settings).get(name)
    # Records are skipped in training alone, because a score must count every example.
    skip = name == "train" and data.on_error == "skip"
    return (_own_files(task, path, skip), "train") if path else None


def _own_files(task: Task, path: str, skip: bool) -> Builder:
    """Returns the builder that reads a user's files. With `skip`, it leaves bad records out."""
    data, kind = task.settings.data, task.settings.graph_files
    if not task.reads_parallel_files:
        return amr_corpora.PenmanFiles({"train": list_files(path)}, data.layout, skip=skip)
    files = parallel_corpora.prefixed_files(path, data, kind, task.settings.can_parse_sources)
    if kind and len(files) == 2:
        return ParsedFiles({"train": files}, skip=skip, join_bpe=data.join_bpe)
    return parallel_corpora.ParallelFiles(
        {"train": files}, kind, data.layout, skip=skip, join_bpe=data.join_bpe
    )


def _registered_paths(settings: Settings) -> dict[str, str]:
    """Calls a registered dataset's function, which returns a path for each of its splits."""
    name = settings.data.dataset
    function, keys = find_extension("dataset", name), settings.extensions.get(name, {})
    folder = cache_dir("registered") / name / content_key(keys)
    folder.mkdir(parents=True, exist_ok=True)
    with lock_of(folder):
        paths = function(folder, **keys)
    if not isinstance(paths, Mapping) or not {"train"} <= set(paths) <= {"train", "dev", "test"}:
        raise AmrjaxError(
            f"the dataset {name!r} must return a dict with a path under 'train', and optionally "
            f"under 'dev' and 'test', but it returned {paths!r:.200}"
        )
    return {split: os.fspath(path) for split, path in paths.items()}


def _hold_out(task: Task, name: str) -> Split:
    """Divides the training data into train and dev, and returns the part called `name`.

    The division does not depend on the run's seed.
    """
    found = _find(task, "train")
    assert found, "the settings name training data"
    builder, part = found
    builder.build()
    if (count := builder.count(part)) < 2:
        raise AmrjaxError("one example cannot be split into train and dev: set data.dev")
    size = min(max(int(count * _HELD_OUT_FRACTION), 1), _MAX_HELD_OUT)
    generator = random.Random(0)
    positions = frozenset(heapq.nsmallest(size, range(count), key=lambda _: generator.random()))
    if name == "dev":
        log.info("No data.dev: %d of the %d training examples are set aside as dev", size, count)
    return Split(task.preprocessor, builder, part, positions, inside=name == "dev")
