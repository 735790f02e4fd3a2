"""The training split as a vocabulary and stored arrays, made once for each content and settings."""

import dataclasses
import functools
import hashlib
import itertools
import json
import logging
import math
from collections.abc import Callable, Iterator
from pathlib import Path

import filelock

from amrjax.cache import cache_dir, content_key
from amrjax.cores import on_all_cores
from amrjax.datasets.splits import Split
from amrjax.errors import AmrjaxError
from amrjax.features import shards
from amrjax.features.shards import ALIGNED, CLEAN, RAW, Counts
from amrjax.features.store import Store
from amrjax.features.t5 import Backbone
from amrjax.features.vocabulary import FILES, Vocabulary, learn_vocabulary
from amrjax.files import write_atomically
from amrjax.graphs.aligner.aligner import Aligner
from amrjax.graphs.example import Example
from amrjax.settings import Settings

log = logging.getLogger(__name__)
_VERSION = 2  # Raise it when features or the aligner change.
_COUNTS = "counts.json"  # Written last.
_LEAST_SHARD, _MOST_SHARDS = 2_000, 200  # Training holds a file open for each shard.
_SAMPLE = 500_000  # The most examples that a vocabulary is learned from.


def prepare(
    train: Split,
    settings: Settings,
    given: Vocabulary | None = None,
    backbone: Backbone | None = None,
) -> tuple[Vocabulary, Store]:
    """With the `given` vocabulary, or else a new one. It carries on where it was interrupted."""
    model, data = settings.model, settings.data
    folder = cache_dir("prepared") / content_key(
        _VERSION,
        train.key,
        dataclasses.asdict(settings.features),
        [model.translates, model.graph_encoder, model.node_prediction, model.edge_prediction],
        [model.copies, model.graph_relations],
        backbone and [hashlib.sha256(backbone.pieces.proto).hexdigest(), repr(backbone.shape)],
        [data.max_words, data.graphs, data.source_language, data.target_language],
        given and hashlib.sha256(b"".join(given.to_files().values())).hexdigest(),
    )
    with filelock.FileLock(folder.with_suffix(".lock")):
        if not (folder / _COUNTS).exists():
            log.info("Preparing the training data in %s", folder)
            folder.mkdir(exist_ok=True)
            counts = _write(folder, train, settings, given, backbone)
            write_atomically(folder / _COUNTS, json.dumps(counts).encode())
        for path in list(folder.iterdir()):
            if path.suffix in (RAW, CLEAN, ALIGNED, ".counts"):
                path.unlink()
    store = Store(folder)
    log.info("Training examples: %d", len(store))
    for what, count in json.loads((folder / _COUNTS).read_bytes()).items():
        log.info("%s: %d", what, count)
    return shards.read_vocabulary(folder), store


def _write(
    folder: Path,
    train: Split,
    settings: Settings,
    given: Vocabulary | None,
    backbone: Backbone | None,
) -> Counts:
    names, counts = _deal(folder, train), Counts()
    suffix = ALIGNED if settings.model.back_parses else CLEAN

    def run(stage: Callable[..., Counts], *arguments: object) -> None:
        task = functools.partial(shards.once, stage.__name__, functools.partial(stage, *arguments))
        for found in on_all_cores(task, names, here=len(names) == 1):
            counts.update(found)

    def require_some(some: object) -> None:
        if not some:
            reasons = "".join(f"\n{what}: {count}" for what, count in counts.items())
            raise AmrjaxError(f"no training example is left{reasons}")

    run(shards.clean, settings)
    require_some(counts.total() < len(train))
    vocabulary = shards.read_vocabulary(folder) if (folder / FILES[-1]).exists() else given
    aligner = vocabulary.aligner if vocabulary else Aligner()
    if not vocabulary and not settings.model.translates:
        aligner = Aligner.learn(_Sample(names, CLEAN, 1))
    if settings.model.back_parses:
        run(shards.align, aligner)
    sample = _Sample(names, suffix, math.ceil(len(train) / _SAMPLE))
    vocabulary = vocabulary or learn_vocabulary(sample, aligner, settings, backbone)
    for name, content in vocabulary.to_files().items():
        write_atomically(folder / name, content)
    run(shards.featurise, settings, suffix)
    require_some(len(Store(folder)))
    return counts


def _deal(folder: Path, train: Split) -> list[Path]:
    """The size of a shard depends on the data alone, so any machine makes the same ones."""
    size = max(_LEAST_SHARD, math.ceil(len(train) / _MOST_SHARDS))
    names = [folder / f"{number:03}" for number in range(math.ceil(len(train) / size))]
    if not names[-1].with_suffix(RAW).exists():
        records = train.records()
        for name in names:
            shards.write_records(name.with_suffix(RAW), itertools.islice(records, size))
    return names


@dataclasses.dataclass
class _Sample:
    """Every `stride`-th example of the shards, as often as it is read."""

    names: list[Path]
    suffix: str
    stride: int

    def __iter__(self) -> Iterator[Example]:
        lines = shards.records(name.with_suffix(self.suffix) for name in self.names)
        return map(Example.from_json, itertools.islice(lines, 0, None, self.stride))
