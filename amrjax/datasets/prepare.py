"""Turns the training split into a vocabulary and stored arrays, which are cached by content."""

import dataclasses
import functools
import itertools
import json
import logging
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from amrjax.backbones.base import Backbone
from amrjax.datasets.splits import Split
from amrjax.english.aligner import Aligner
from amrjax.english.tokens import tokenise
from amrjax.features import shards
from amrjax.features.copies import Mix
from amrjax.features.featuriser import Featuriser
from amrjax.features.shards import ALIGNED, CLEAN, RAW, TAGGED, Counts
from amrjax.features.spec import FeatureSpec
from amrjax.features.store import FeatureStore
from amrjax.features.vocabulary import (
    VOCABULARY_FILES,
    Vocabulary,
    for_anchored_target,
    learn_vocabulary,
)
from amrjax.graphs.example import Example, Span
from amrjax.graphs.frames import Frames
from amrjax.graphs.grammar import Tags
from amrjax.graphs.role_meanings import only_unusual_meanings
from amrjax.runtime.cache import cache_dir, code_version, content_key
from amrjax.runtime.cache_entries import is_intact, lock_of, seal
from amrjax.runtime.cores import parallel_map
from amrjax.runtime.errors import AmrjaxError
from amrjax.runtime.files import write_atomically
from amrjax.runtime.progress import progress_bar
from amrjax.storage.catalogue import SMALL_PARSER
from amrjax.storage.manifest import read_model_info
from amrjax.storage.tagger import load_tagger

log = logging.getLogger(__name__)
_CODE = (
    ("graphs", "formats", "english", "features", "datasets", "backbones"),
    ("penman", "conllu", "sentencepiece", "sacremoses", "snowballstemmer", "anyascii"),
)
_COUNTS = "counts.json"  # It is written last, and so marks a folder as complete.
_MIN_SHARD_SIZE, _MAX_SHARDS = 2_000, 200  # Training holds a file open for each shard.
_MAX_SAMPLE = 500_000  # A vocabulary is learned from at most this many examples.


@dataclass(frozen=True)
class Recipe:
    """Every input to data preparation other than the training split itself.

    The prepared data is cached under a hash that includes this object.

    Attributes:
        spec: The features to make.
        backbone: Supplies or learns the subword vocabulary, and turns graphs into sequences.
        max_words: Longer sentences are left out; 0 keeps all.
        learns_aligner: Whether to learn a word aligner, which needs graphs with their English
            sentences.
        mix: How often, and with what changes, an epoch has each example.
        frames: The frames for an anchored parser or an annotated layout.
    """

    spec: FeatureSpec
    backbone: Backbone
    max_words: int
    learns_aligner: bool
    mix: Mix = dataclasses.field(default_factory=Mix)
    frames: Frames | None = None


def prepare_features(
    train: Split, recipe: Recipe, given: Vocabulary | None = None
) -> tuple[Vocabulary, FeatureStore]:
    """Returns a vocabulary and the training split's arrays, making whatever is not cached.

    If no vocabulary is `given`, one is learned. Preparation that was interrupted resumes where it
    stopped.
    """
    key = [
        code_version(*_CODE),
        train.description,
        train.builder.cache_key,
        repr(train.preprocess),
        repr(recipe),
    ]
    folder = cache_dir("prepared") / content_key(key)
    # A resumed run gives the vocabulary that it once learned, whose arrays may still be there.
    with lock_of(folder):
        is_ready = _is_complete(folder) and (not given or _read_files(folder) == given.to_files())
    if given and not is_ready:
        folder = cache_dir("prepared") / content_key(key, repr(given.to_files()))
    with lock_of(folder):
        if not is_ready and not _is_complete(folder):
            log.info("Preparing the training data in %s", folder)
            folder.mkdir(exist_ok=True)
            counts = _run_stages(folder, train, recipe, given)
            for path in list(folder.iterdir()):
                if path.suffix in (RAW, CLEAN, ALIGNED, TAGGED, ".counts"):
                    path.unlink()
            write_atomically(folder / _COUNTS, json.dumps(counts).encode())
            seal(folder)
    store = FeatureStore(folder)
    log.info("Training examples: %d", len(store))
    counts = json.loads((folder / _COUNTS).read_bytes())
    for what, count in counts.items():
        log.info("%s: %d", what, count)
    for prefix, copies in recipe.mix.repeats:
        if shards.repeated_label(prefix, copies) not in counts:
            log.warning("warning: data.repeats has %s, but it applies to no example's id", prefix)
    return Vocabulary.from_files(_read_files(folder), type(recipe.backbone)), store


def _run_stages(
    folder: Path, train: Split, recipe: Recipe, vocabulary: Vocabulary | None
) -> Counts:
    names, counts, spec = _write_raw_shards(folder, train), Counts(), recipe.spec
    suffix = ALIGNED if spec.needs_alignments else CLEAN

    def run(stage: Callable[..., Counts], *arguments: object, serial: bool = False) -> None:
        on_shard = functools.partial(
            shards.run_once, stage.__name__, functools.partial(stage, *arguments)
        )
        with progress_bar(f"preparing ({stage.__name__})", len(names), "shards") as bar:
            for shard_counts in parallel_map(
                on_shard, names, serial=len(names) if serial else len(names) == 1
            ):
                counts.update(shard_counts)
                seal(folder)
                bar.update()

    def require_examples(any_left: bool) -> None:
        if not any_left:
            reasons = "".join(f"\n{what}: {count}" for what, count in counts.items())
            raise AmrjaxError(f"no training example is left{reasons}")

    run(shards.clean, train.preprocess, recipe.max_words)
    require_examples(counts.total() < len(train))
    if (folder / VOCABULARY_FILES[-1]).exists():
        vocabulary = Vocabulary.from_files(_read_files(folder), type(recipe.backbone))
    aligner = vocabulary.aligner if vocabulary else Aligner()
    if not vocabulary and recipe.learns_aligner:
        aligner = Aligner.learn(map(_as_graph_with_sentence, _Sample(names, CLEAN, 1)))
    if spec.needs_alignments:
        run(shards.align, aligner)
    if spec.annotated:  # The tagger's network uses all cores itself.
        run(shards.tag, _tag_words, serial=True)
        suffix = TAGGED
    sample = _Sample(names, suffix, math.ceil(len(train) / _MAX_SAMPLE))
    if not vocabulary:
        vocabulary = learn_vocabulary(sample, aligner, spec, recipe.backbone)
        if recipe.frames is not None and spec.annotated:
            vocabulary = dataclasses.replace(
                vocabulary, frames=only_unusual_meanings(recipe.frames)
            )
        elif recipe.frames is not None:
            gold = [x.graph for x in sample if x.graph and not x.id.startswith(recipe.mix.silver)]
            vocabulary = for_anchored_target(vocabulary, recipe.frames, gold)
    for name, content in vocabulary.to_files().items():
        write_atomically(folder / name, content)
    run(shards.featurise, Featuriser(spec, vocabulary), recipe.mix, suffix)
    require_examples(len(FeatureStore(folder)) > 0)
    return counts


def _tag_words(sentences: Sequence[str], words: Sequence[Sequence[Span]]) -> list[list[Tags]]:
    if not sentences:
        return []
    tagger = load_tagger(read_model_info(SMALL_PARSER))
    assert tagger, "a built-in parser has one"
    return tagger.tag(sentences, words)


def _as_graph_with_sentence(example: Example) -> Example:
    """Makes a parser's source the target, which is the side that the aligner reads."""
    if example.source is None:
        return example
    return Example(example.id, example.graph, None, example.source, tokenise(example.source))


def _is_complete(folder: Path) -> bool:
    return is_intact(folder) and (folder / _COUNTS).exists()


def _read_files(folder: Path) -> dict[str, bytes]:
    return {name: (folder / name).read_bytes() for name in VOCABULARY_FILES}


def _write_raw_shards(folder: Path, train: Split) -> list[Path]:
    """Writes the training examples to shard files, and returns the shards' paths.

    The size of a shard depends only on the number of examples, and not on the machine.
    """
    size = max(_MIN_SHARD_SIZE, math.ceil(len(train) / _MAX_SHARDS))
    names = [folder / f"{number:03}" for number in range(math.ceil(len(train) / size))]
    if not names[-1].with_suffix(RAW).exists():
        records = train.records()
        for name in names:
            shards.write_records(name.with_suffix(RAW), itertools.islice(records, size))
    return names


@dataclasses.dataclass
class _Sample:
    """Every `stride`-th example of the shards. It can be iterated over more than once."""

    names: list[Path]
    suffix: str
    stride: int

    def __iter__(self) -> Iterator[Example]:
        lines = shards.read_records(name.with_suffix(self.suffix) for name in self.names)
        return map(Example.from_json, itertools.islice(lines, 0, None, self.stride))
