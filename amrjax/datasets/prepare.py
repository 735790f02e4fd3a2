"""The training split as a vocabulary and stored arrays, made once for each content and settings."""

import dataclasses
import json
import logging
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import filelock

from amrjax.cache import cache_dir, content_key
from amrjax.datasets.splits import Split
from amrjax.errors import AmrjaxError
from amrjax.features.batch import Features
from amrjax.features.featuriser import Featuriser
from amrjax.features.store import Store, write_store
from amrjax.features.vocabulary import FILES, Vocabulary, learn_vocabulary
from amrjax.graphs.aligner.aligner import Aligner
from amrjax.graphs.amr import Fault
from amrjax.graphs.example import Example
from amrjax.settings import Settings
from amrjax.spool import Spool

log = logging.getLogger(__name__)
_VERSION = 1  # Raise it when features or the aligner change.
_COUNTS = "counts.json"


def prepare(train: Split, settings: Settings) -> tuple[Vocabulary, Store]:
    model, data = settings.model, settings.data
    folder = cache_dir("prepared") / content_key(
        _VERSION,
        train.key,
        dataclasses.asdict(settings.features),
        [model.translates, model.graph_encoder, model.node_prediction, model.edge_prediction],
        [data.max_words, data.graphs, data.source_language, data.target_language],
    )
    with filelock.FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            log.info("Learning the vocabulary and preparing the training data in %s", folder)
            partial = folder.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            _write(partial, train, settings)
            partial.rename(folder)
    store, counts = Store(folder), json.loads((folder / _COUNTS).read_bytes())
    log.info("Training examples: %d", len(store))
    for what, count in counts.items():
        log.info("%s: %d", what, count)
    return Vocabulary.from_files({name: (folder / name).read_bytes() for name in FILES}), store


def _write(folder: Path, train: Split, settings: Settings) -> None:
    counts: Counter[str] = Counter()
    examples = Spool(_usable(train, settings.data.max_words, counts))
    _require_some(len(examples), counts)
    aligner = Aligner() if settings.model.translates else Aligner.learn(examples)
    if settings.model.back_parses:
        examples = Spool(_aligned(examples, aligner, counts))
    vocabulary = learn_vocabulary(examples, aligner, settings)
    features = _features(examples, Featuriser(settings, vocabulary), counts)
    _require_some(write_store(folder, features), counts)
    for name, content in vocabulary.to_files().items():
        (folder / name).write_bytes(content)
    (folder / _COUNTS).write_text(json.dumps(counts))


def _usable(examples: Iterable[Example], most: int, counts: Counter[str]) -> Iterator[Example]:
    for example in examples:
        words = [len(text.split()) for text in (example.source, example.target) if text is not None]
        if min(words) == 0:
            counts["Left out of training, with an empty sentence"] += 1
        elif most and max(words) > most:
            counts[f"Left out of training, too long for data.max_words={most}"] += 1
        else:
            yield example


def _aligned(
    examples: Iterable[Example], aligner: Aligner, counts: Counter[str]
) -> Iterator[Example]:
    for example in examples:
        has_links = example.links is not None
        counts["With their own alignments" if has_links else "Aligned by the built-in aligner"] += 1
        yield example if has_links else aligner.align(example)


def _features(
    examples: Iterable[Example], featuriser: Featuriser, counts: Counter[str]
) -> Iterator[Features]:
    cap = featuriser.settings.features.max_neighbours
    for example in examples:
        try:
            features = featuriser.supervised(example)
        except Fault:
            counts["Left out of training, too long for an encoder or the decoder"] += 1
            continue
        if cap and "edges" in features:
            heard = features["edges"][:, 3:].all(1)
            counts["Edges"] += heard.size
            what = f"Edges dropped in at least one direction by features.max_neighbours={cap}"
            counts[what] += int((~heard).sum())
        yield features


def _require_some(examples: int, counts: Counter[str]) -> None:
    if not examples:
        reasons = "".join(f"\n{what}: {count}" for what, count in counts.items())
        raise AmrjaxError(f"no training example is left{reasons}")
