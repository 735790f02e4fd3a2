"""The stages that take one shard of the training data from examples to arrays.

Each stage returns counts for the log, such as how many examples it left out.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from amrjax.english.aligner import Aligner
from amrjax.features.batch import Features
from amrjax.features.copies import Copier, Mix
from amrjax.features.featuriser import Featuriser
from amrjax.features.pieces import UNKNOWN
from amrjax.features.preprocessing import Preprocessor
from amrjax.features.store import write_shard
from amrjax.features.views import with_grammar_of_words
from amrjax.graphs.example import Example, Span
from amrjax.graphs.grammar import Tags
from amrjax.runtime.errors import RecordError
from amrjax.runtime.files import open_atomically, write_atomically

RAW, CLEAN, ALIGNED, TAGGED = ".raw", ".clean", ".aligned", ".tagged"
"""The suffixes of the files between stages, each of which holds one example to a line."""

Counts = Counter[str]
TagWords = Callable[[Sequence[str], Sequence[Sequence[Span]]], list[list[Tags]]]
"""A function from sentences and their words to the features of each word."""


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


def tag(tag_words: TagWords, shard: Path) -> Counts:
    """Gives the nodes of each aligned graph the grammar of their words, unless it has its own."""
    examples = list(_examples(shard.with_suffix(ALIGNED)))
    bare = {n: x for n, x in enumerate(examples) if x.graph and not x.graph.grammar}
    tags = tag_words([x.target or "" for x in bare.values()], [x.tokens for x in bare.values()])
    for (n, example), own in zip(bare.items(), tags, strict=True):
        examples[n] = with_grammar_of_words(example, own)
    write_records(shard.with_suffix(TAGGED), (x.to_json() for x in examples))
    return Counts({"Given their grammar by the built-in tagger": len(bare)})


def featurise(featuriser: Featuriser, mix: Mix, suffix: str, shard: Path) -> Counts:
    """Turns a shard's examples into arrays of ids, and writes the arrays to disk.

    The examples are read from the shard's file that ends in `suffix`.
    """
    counts, examples = Counts(), list(_examples(shard.with_suffix(suffix)))
    copier = Copier(mix, featuriser, examples)

    def all_features() -> Iterator[Features]:
        for example in examples:
            try:
                features = featuriser.supervised(example)
                if _is_misparsed(example, features, featuriser, mix):
                    counts["Left out of training, with a parser's wrong name, value or role"] += 1
                    continue
                copies = [
                    features if x is example else featuriser.supervised(x)
                    for x in copier.copies(example)
                ]
            except RecordError:
                counts["Left out of training, too long for an encoder or the decoder"] += 1
                continue
            counts.update(_remarks(example, features, featuriser))
            if (repeat := mix.repeat_of(example))[0]:
                counts[repeated_label(*repeat)] += 1
            yield from copies

    write_shard(shard, all_features())
    return counts


def _is_misparsed(example: Example, features: Features, featuriser: Featuriser, mix: Mix) -> bool:
    is_checked = featuriser.spec.anchored_target and example.id.startswith(mix.silver)
    return is_checked and (
        UNKNOWN in features["target"] or featuriser.anchored(example).contradicts
    )


def _remarks(example: Example, features: Features, featuriser: Featuriser) -> Counts:
    """Counts what an example lost when it became arrays."""
    counts, cap, text = Counts(), featuriser.spec.limits.max_neighbours, example.target or ""
    if text.split() != featuriser.vocabulary.respell(text).split():
        counts["With characters that the pretrained pieces lack, respelled in ASCII"] += 1
    if featuriser.spec.graph_target and UNKNOWN in features["target"]:
        counts["With an empty label, or a role that the vocabulary lacks"] += 1
    if cap and "edges" in features:
        is_kept = features["edges"][:, 3:].all(1)
        counts["Edges"] += is_kept.size
        what = f"Edges dropped in at least one direction by features.max_neighbours={cap}"
        counts[what] += int((~is_kept).sum())
    return counts


def repeated_label(prefix: str, copies: int) -> str:
    """Returns the name under which `featurise` counts the examples of one of `Mix.repeats`."""
    return f"Used {copies} times an epoch, as their ids start with {prefix}"


def _examples(path: Path) -> Iterator[Example]:
    return map(Example.from_json, read_records([path]))
