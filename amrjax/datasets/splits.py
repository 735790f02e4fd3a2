"""Which examples the settings mean by train, dev and test."""

import dataclasses
import heapq
import logging
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from amrjax.cache import content_key
from amrjax.datasets import amr_corpora, parallel_corpora
from amrjax.datasets.builder import Builder
from amrjax.errors import AmrjaxError
from amrjax.features.protocol import apply_protocol
from amrjax.graphs.example import Example
from amrjax.graphs.formats import parse_graphs
from amrjax.graphs.lines import read_lines
from amrjax.graphs.parallel import Side, counts_first, match
from amrjax.graphs.reading import Entry, expand
from amrjax.settings import DataSettings, Settings

log = logging.getLogger(__name__)

BUILDERS: dict[str, Callable[[DataSettings], Builder]] = {
    "synthetic": amr_corpora.Synthetic,
    "little_prince": amr_corpora.LittlePrince,
    "qald9": amr_corpora.Qald9,
    "ldc2015e86": amr_corpora.Ldc2015e86,
    "ldc2017t10": amr_corpora.Ldc2017t10,
    "ldc2020t02": amr_corpora.Ldc2020t02,
    "multi30k": parallel_corpora.Multi30k,
    "wmt16": parallel_corpora.Wmt16,
}
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 1_000


@dataclass(frozen=True)
class Split:
    """Part of a built dataset: the examples at `positions` if `inside`, and else all the others."""

    settings: Settings
    builder: Builder
    name: str
    positions: frozenset[int] = frozenset()
    inside: bool = False

    def __iter__(self) -> Iterator[Example]:
        """The examples as the model sees them."""
        return (apply_protocol(Example.from_json(x), self.settings) for x in self.records())

    def __len__(self) -> int:
        held = len(self.positions)
        return held if self.inside else self.builder.count(self.name) - held

    def with_graphs(self, path: str) -> Iterator[Example]:
        """The same sentences to translate, with the graphs of this file."""
        kind, own = self.settings.graph_files, list(map(Example.from_json, self.records()))
        assert kind is not None
        sources = Side(
            "the split", "sentences", (Entry("the split", n, x) for n, x in enumerate(own, 1))
        )
        graphs = Side(path, "graphs", parse_graphs(read_lines(path), path, kind))
        for entry, example in zip(counts_first(match(sources, graphs=graphs)), own, strict=True):
            changed = dataclasses.replace(example, graph=entry.example.graph)
            yield apply_protocol(changed, self.settings)

    def records(self) -> Iterator[bytes]:
        for position, record in enumerate(self.builder.records(self.name)):
            if (position in self.positions) == self.inside:
                yield record

    @property
    def key(self) -> str:
        return content_key(self.builder.key, self.name, sorted(self.positions), self.inside)


def open_split(settings: Settings, name: str) -> Split | None:
    """Builds the split if it is new. There is always a train and a dev split."""
    found = _find(settings, name)
    if found:
        builder, part = found
        builder.build()
        builder.report(part)
    if name == "test" or (name == "dev" and found):
        return found and Split(settings, *found)
    if name == "train" and found and (settings.data.dev or "dev" in found[0].files):
        return Split(settings, *found)
    return _hold_out(settings, name)


def _find(settings: Settings, name: str) -> tuple[Builder, str] | None:
    data = settings.data
    if path := getattr(data, name):
        # Records are skipped in training alone: a score must count every example.
        skip, kind = name == "train" and data.on_error == "skip", settings.graph_files
        if settings.model.translates:
            files = parallel_corpora.prefixed_files(path, data, kind)
            return parallel_corpora.ParallelFiles({"train": files}, kind, skip=skip), "train"
        return amr_corpora.PenmanFiles({"train": expand(path)}, skip=skip), "train"
    if data.dataset and name in (builder := BUILDERS[data.dataset](data)).files:
        return builder, name
    return None


def _hold_out(settings: Settings, name: str) -> Split:
    """The seed is fixed, so that runs with different seeds are scored on the same examples."""
    found = _find(settings, "train")
    assert found, "the settings name training data"
    builder, part = found
    builder.build()
    if (count := builder.count(part)) < 2:
        raise AmrjaxError("one example cannot be split into train and dev: set data.dev")
    size = min(max(int(count * _HELD_OUT_SHARE), 1), _MOST_HELD_OUT)
    chance = random.Random(0)
    positions = frozenset(heapq.nsmallest(size, range(count), key=lambda _: chance.random()))
    if name == "dev":
        log.info("No data.dev: %d of the %d training examples are set aside as dev", size, count)
    return Split(settings, builder, part, positions, inside=name == "dev")
