"""The workload that is timed: a preset's network, and batches from a corpus or random graphs."""

import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from amrjax.backbones.networks import build_network
from amrjax.backbones.registry import open_backbone
from amrjax.config.overrides import resolve
from amrjax.config.settings import Settings
from amrjax.english import tokens
from amrjax.english.aligner import Aligner
from amrjax.features.batch import Batch, Features, Lengths, collate
from amrjax.features.buckets import Bucket, make_buckets
from amrjax.features.featuriser import Featuriser
from amrjax.features.plan import BatchPlan
from amrjax.features.spec import FeatureSpec
from amrjax.features.vocabulary import Vocabulary, learn_vocabulary
from amrjax.formats.alignments import read_aligned_penman
from amrjax.formats.entries import raise_first_error, require_sentence
from amrjax.graphs.example import Example
from amrjax.graphs.graph import Edge, Graph
from amrjax.models.network import Network
from amrjax.storage.catalogue import SMALL_GENERATOR
from amrjax.storage.manifest import read_model_info
from amrjax.tasks.registry import task_of
from benchmarks.speed.work import training_flops

PRESETS = {
    ("backparsing", "paper"): "backparsing_ldc2017t10",
    ("backparsing", "small"): "backparsing_small",
    ("graph_transformer", "paper"): "backparsing_ldc2017t10:baseline",
    ("graph_transformer", "small"): "backparsing_small:baseline",
    ("dual2seq", "paper"): "translation_nc11",
    ("dual2seq", "small"): "dual2seq_small",
    ("t5", "small"): "t5_small:plain",
    ("t5_backparsing", "small"): "t5_small",
    ("t5_adapter", "small"): "t5_open:plain",
    ("t5_open", "small"): "t5_open",
}
_MATCH_BASELINES = [
    f"--config.{x}"
    for x in (
        "model.copy=False",
        "model.feedback=paper",
        "model.layout=text",
        "optimiser.freeze_pieces=False",
    )
]
_GRAPHS, _WORDS, _ROLES = 3_000, 3_000, 60


class Workload(NamedTuple):
    """A network and the bucketed examples that it is timed on."""

    settings: Settings
    vocabulary: Vocabulary
    network: Network
    features: list[Features]
    buckets: list[Bucket]

    @property
    def plan(self) -> BatchPlan:
        return BatchPlan(self.buckets, 0)

    def batch(self, step: int) -> Batch:
        """Returns the padded batch of a training step."""
        bucket, members = self.plan[step]
        return collate([self.features[index] for index in members], bucket.rows, bucket.lengths)

    def with_batches_of(self, tokens: int) -> "Workload":
        """Returns the same workload in batches of this many target subwords."""
        batch = dataclasses.replace(self.settings.batch, tokens=tokens, max_rows=0)
        buckets = make_buckets(self.lengths(np.arange(len(self.features))), batch)
        settings = dataclasses.replace(self.settings, batch=batch)
        return self._replace(settings=settings, buckets=buckets)

    def lengths(self, members: np.ndarray) -> np.ndarray:
        """Returns the `Lengths` of these examples, one row for each."""
        return np.array([Lengths.of(self.features[index]) for index in members])

    def padding(self) -> float:
        """Returns the share of an epoch's matmul work that is spent on padding."""
        real = padded = 0.0
        for members, _, capacity in self.buckets:
            real += training_flops(self.network, self.lengths(members))
            padded += training_flops(self.network, np.array([capacity])) * len(members)
        return 1 - real / padded

    def typical_steps(self, count: int) -> list[int]:
        """Returns `count` of the first 200 steps, at evenly spaced quantiles of target length."""
        plan = self.plan
        steps = sorted(range(200), key=lambda step: plan[step][0].lengths.target)
        return [steps[int((n + 0.5) / count * len(steps))] for n in range(count)]


def make_workload(model: str, size: str, corpus: str | None, flags: list[str]) -> Workload:
    """Returns the workload of a preset, on a PENMAN corpus or on random graphs.

    The network's embedding tables have the preset's full size, even if the corpus cannot fill them.
    """
    # The built-in generator has no baseline, and its folder describes T5 without a download.
    built_in = read_model_info(SMALL_GENERATOR).vocabulary.backbone if model == "t5_open" else None
    matching = [] if built_in else _MATCH_BASELINES
    settings = resolve(
        PRESETS[model, size], ["--config.data.train=unused", *matching, *flags]
    ).settings
    examples = list(_read(corpus) if corpus else _random_examples())
    if "source" in settings.model.encoders:  # A sentence stands in for its own translation.
        examples = [Example(x.id, x.graph, x.target, x.target) for x in examples]
    examples = list(map(task_of(settings).preprocessor, examples))
    spec, backbone = FeatureSpec.of(settings), built_in or open_backbone(settings.model)
    vocabulary = learn_vocabulary(examples, Aligner(), spec, backbone)
    network, limits = build_network(settings, vocabulary), settings.features
    sizes = network.sizes._replace(labels=limits.arc_labels + 1, nodes=limits.node_words + 2)
    sizes = sizes if settings.model.pretrained else sizes._replace(pieces=limits.pieces)
    features = list(map(Featuriser(spec, vocabulary).supervised, examples))
    buckets = make_buckets(np.array([Lengths.of(x) for x in features]), settings.batch)
    return Workload(settings, vocabulary, Network(network.settings, sizes), features, buckets)


def _read(corpus: str) -> Iterator[Example]:
    """Reads a PENMAN corpus, and aligns the examples that have no alignments."""
    examples = [
        entry.example
        for entry in raise_first_error(map(require_sentence, read_aligned_penman(corpus)))
    ]
    aligner = Aligner.learn(x for x in examples if x.links is None)
    return (aligner.align(x) if x.links is None else x for x in examples)


def _random_examples() -> Iterator[Example]:
    """Yields seeded random examples, with Zipfian labels and some re-entrancies.

    They have about 17 words and 10 nodes, with a long tail.
    """
    rng = np.random.default_rng(0)
    lexicon = ["".join(rng.choice(list("abcdefghiklmnoprstu"), 5)) for _ in range(_WORDS)]
    for number in range(_GRAPHS):
        length = int(np.clip(rng.gamma(3, 5.5), 2, 50))
        words = [lexicon[rank % _WORDS] for rank in rng.zipf(1.3, length)]
        places = rng.permutation(length)[: max(rng.binomial(length, 0.6), 1)].tolist()
        children = [*range(1, len(places)), *range(7, len(places), 7)]
        edges = tuple(
            Edge(int(rng.integers(child)), f":role{rng.zipf(1.5) % _ROLES}", child)
            for child in children
        )
        graph, text = Graph(tuple(words[place] for place in places), edges), " ".join(words)
        links = tuple((place, node) for node, place in enumerate(places) if rng.random() < 0.85)
        yield Example(str(number), graph, None, text, tokens.split(text), links)
