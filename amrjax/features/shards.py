"""The stages that take one shard of the training data from examples to arrays.

Each stage returns counts for the log, such as how many examples it left out.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from amrjax.english.aligner import Aligner
from amrjax.features.batch import Features
from amrjax.features.featuriser import Featuriser
from amrjax.features.pieces import UNKNOWN
from amrjax.features.preprocessing import Preprocessor
from amrjax.features.store import write_shard
from amrjax.graphs.example import Example
from amrjax.runtime.errors import RecordError
from amrjax.runtime.files import open_atomically, write_atomically

RAW, CLEAN, ALIGNED = ".raw", ".clean", ".aligned"
"""The suffixes of the files between stages, each of which holds one example to a line."""

Counts = Counter[str]


def run_once(name: str, stage: Callable[[Path], Counts], shard: Path) -> Counts:
    """Runs one preparation stage on a shard, unless it has run before, and returns its counts.

    The counts, such as of examples left out, are saved to a file that marks the stage as done.
    """
    record = shard.with_suffix(f".{name}.counts")
    if not record.exists():
        write_atomically(record, json.dumps(stage(shard)).encode())
    return Counter(json.loads(record.read_bytes()))


def read_records(files: Iterable[Path]) -> Iterator[bytes]:
    """Yields the lines of the files."""
    for path in files:
        with path.open("rb") as file:
            yield from file


def write_records(path: Path, lines: Iterable[bytes]) -> None:
    """Writes each serialised example as one line of a file, atomically."""
    with open_atomically(path) as file:
        file.writelines(line + b"\n" for line in lines)


def clean(preprocess: Preprocessor, max_words: int, shard: Path) -> Counts:
    """Preprocesses the shard's examples, and leaves out those that are empty or too long."""
    counts = Counts()

    def usable() -> Iterator[bytes]:
        for raw in _examples(shard.with_suffix(RAW)):
            x = preprocess(raw)
            words = [len(text.split()) for text in (x.source, x.target) if text is not None]
            if min(words) == 0:
                counts["Left out of training, with an empty sentence"] += 1
            elif max_words and max(words) > max_words:
                counts[f"Left out of training, too long for data.max_words={max_words}"] += 1
            else:
                yield x.to_json()

    write_records(shard.with_suffix(CLEAN), usable())
    return counts


def align(aligner: Aligner, shard: Path) -> Counts:
    """Aligns those of the shard's examples that came without alignments."""
    counts = Counts()

    def aligned(example: Example) -> bytes:
        has_links = example.links is not None
        counts["With their own alignments" if has_links else "Aligned by the built-in aligner"] += 1
        return (example if has_links else aligner.align(example)).to_json()

    write_records(shard.with_suffix(ALIGNED), map(aligned, _examples(shard.with_suffix(CLEAN))))
    return counts


def featurise(
    featuriser: Featuriser,
    repeats: Sequence[tuple[str, int]],
    silver: tuple[str, ...],
    suffix: str,
    shard: Path,
) -> Counts:
    """Turns a shard's examples into arrays of ids, and writes the arrays to disk.

    The examples are read from the shard's file that ends in `suffix`. An example is written as many
    times as the first pair of `repeats` says whose prefix starts the example's id. `silver` has
    the starts of the ids of graphs that a parser made, which are left out if they are seen to err.
    """
    counts, cap = Counts(), featuriser.spec.limits.max_neighbours
    respell = featuriser.vocabulary.pieces.respell

    def all_features() -> Iterator[Features]:
        for example in _examples(shard.with_suffix(suffix)):
            try:
                features = featuriser.supervised(example)
            except RecordError:
                counts["Left out of training, too long for an encoder or the decoder"] += 1
                continue
            if example.id.startswith(silver) and (
                UNKNOWN in features["target"] or featuriser.anchored(example).contradicts
            ):
                counts["Left out of training, with a parser's wrong name, value or role"] += 1
                continue
            if (text := example.target or "").split() != respell(text).split():
                counts["With characters that the pretrained pieces lack, respelled in ASCII"] += 1
            if featuriser.spec.graph_target and UNKNOWN in features["target"]:
                counts["With an empty label, or a role that the vocabulary lacks"] += 1
            if cap and "edges" in features:
                is_kept = features["edges"][:, 3:].all(1)
                counts["Edges"] += is_kept.size
                what = f"Edges dropped in at least one direction by features.max_neighbours={cap}"
                counts[what] += int((~is_kept).sum())
            prefix, copies = next((x for x in repeats if example.id.startswith(x[0])), ("", 1))
            if prefix:
                counts[repeated_label(prefix, copies)] += 1
            yield from [features] * copies

    write_shard(shard, all_features())
    return counts


def repeated_label(prefix: str, copies: int) -> str:
    """Returns the name under which `featurise` counts the examples of one pair of `repeats`."""
    return f"Used {copies} times an epoch, as their ids start with {prefix}"


def _examples(path: Path) -> Iterator[Example]:
    return map(Example.from_json, read_records([path]))
