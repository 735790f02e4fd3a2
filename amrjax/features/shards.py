"""The stages that take one shard of the training data from examples to arrays.

A stage counts what it has to report, and is not run again once its counts are on disk.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from amrjax.features.batch import Features
from amrjax.features.featuriser import Featuriser
from amrjax.features.protocol import apply_protocol
from amrjax.features.store import write_shard
from amrjax.features.vocabulary import FILES, Vocabulary
from amrjax.files import atomically, write_atomically
from amrjax.graphs.aligner.aligner import Aligner
from amrjax.graphs.amr import Fault
from amrjax.graphs.example import Example
from amrjax.settings import Settings

RAW, CLEAN, ALIGNED = ".raw", ".clean", ".aligned"
"""Suffixes of files with an example a line."""

Counts = Counter[str]


def once(name: str, stage: Callable[[Path], Counts], shard: Path) -> Counts:
    record = shard.with_suffix(f".{name}.counts")
    if not record.exists():
        write_atomically(record, json.dumps(stage(shard)).encode())
    return Counter(json.loads(record.read_bytes()))


def records(files: Iterable[Path]) -> Iterator[bytes]:
    for path in files:
        with path.open("rb") as file:
            yield from file


def write_records(path: Path, lines: Iterable[bytes]) -> None:
    with atomically(path) as file:
        file.writelines(line + b"\n" for line in lines)


def read_vocabulary(folder: Path) -> Vocabulary:
    return Vocabulary.from_files({name: (folder / name).read_bytes() for name in FILES})


def clean(settings: Settings, shard: Path) -> Counts:
    """Applies the protocol, and leaves out what is empty or too long."""
    counts, most = Counts(), settings.data.max_words

    def usable() -> Iterator[bytes]:
        for raw in _examples(shard.with_suffix(RAW)):
            x = apply_protocol(raw, settings)
            words = [len(text.split()) for text in (x.source, x.target) if text is not None]
            if min(words) == 0:
                counts["Left out of training, with an empty sentence"] += 1
            elif most and max(words) > most:
                counts[f"Left out of training, too long for data.max_words={most}"] += 1
            else:
                yield x.to_json()

    write_records(shard.with_suffix(CLEAN), usable())
    return counts


def align(aligner: Aligner, shard: Path) -> Counts:
    counts = Counts()

    def aligned(example: Example) -> bytes:
        has_links = example.links is not None
        counts["With their own alignments" if has_links else "Aligned by the built-in aligner"] += 1
        return (example if has_links else aligner.align(example)).to_json()

    write_records(shard.with_suffix(ALIGNED), map(aligned, _examples(shard.with_suffix(CLEAN))))
    return counts


def featurise(settings: Settings, suffix: str, shard: Path) -> Counts:
    counts, cap = Counts(), settings.features.max_neighbours
    featuriser = Featuriser(settings, read_vocabulary(shard.parent))
    respell = featuriser.vocabulary.pieces.respell

    def made() -> Iterator[Features]:
        for example in _examples(shard.with_suffix(suffix)):
            try:
                features = featuriser.supervised(example)
            except Fault:
                counts["Left out of training, too long for an encoder or the decoder"] += 1
                continue
            if (text := example.target or "").split() != respell(text).split():
                counts["With characters that the pretrained pieces lack, respelled in ASCII"] += 1
            if cap and "edges" in features:
                heard = features["edges"][:, 3:].all(1)
                counts["Edges"] += heard.size
                what = f"Edges dropped in at least one direction by features.max_neighbours={cap}"
                counts[what] += int((~heard).sum())
            yield features

    write_shard(shard, made())
    return counts


def _examples(path: Path) -> Iterator[Example]:
    return map(Example.from_json, records([path]))
