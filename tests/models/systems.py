"""Tiny networks with random weights, and the test corpus as their input."""

import dataclasses
import functools
from typing import Any, NamedTuple

import jax
import numpy as np

from amrjax.backbones.networks import build_network
from amrjax.backbones.registry import open_backbone
from amrjax.english.aligner import Aligner
from amrjax.features.batch import collate
from amrjax.features.featuriser import Featuriser
from amrjax.features.spec import FeatureSpec
from amrjax.features.vocabulary import learn_vocabulary
from amrjax.models.network import Network
from amrjax.tasks.registry import task_of
from tests import corpus
from tests.corpus import settings_of

FULL = "backparsing_small"
BACK_PARSING = [
    f"{FULL}:{variant}"
    for variant in (
        "baseline node node_integrated edge edge_integrated both both_integrated edge_independent"
    ).split()
]
TRANSFORMERS = [
    f"translation_small:{x}" for x in ("transformer", "transformer_unshared", "dual_transformer")
]
RECURRENT = [
    *(f"translation_small:{x}" for x in ("seq2seq", "dual2seq", "dual2seq_linamr")),
    *(f"recurrent_to_text_small:{x}" for x in ("grn", "lstm")),
]
_SIZES = corpus.flags(model={"width": 12, "layers": 2, "feed_forward": 20, "transitions": 3})
_SIZES += corpus.flags(model={"copy": False, "feedback": "paper"})  # The twins are of the papers.
WORD_AWARE = "--config.model.feedback=word_aware"


class System(NamedTuple):
    settings: Any
    vocabulary: Any
    network: Any
    params: Any
    features: list

    @property
    def batch(self):
        return collate(self.features)

    def predict(self, batch):
        return jax.device_get(_predict(self.network, self.params, batch))


_predict = jax.jit(Network.predict, static_argnums=0)


@functools.cache
def system(preset, *flags):
    settings = settings_of(preset, ["--config.data.train=unused", *corpus.TINY, *_SIZES, *flags])
    examples = [Aligner().align(example) for example in corpus.examples()]
    if settings.task == "translation":
        examples = [
            dataclasses.replace(
                example, source=example.target, target=german, tokens=(), links=None
            )
            for example, german in zip(examples, corpus.GERMAN, strict=True)
        ]
    examples = [task_of(settings).preprocessor(example) for example in examples]
    vocabulary = learn_vocabulary(
        examples, Aligner(), FeatureSpec.of(settings), open_backbone(settings.model)
    )
    network, chance = build_network(settings, vocabulary), np.random.default_rng(0)
    # Drawn afresh, since weights that start at zero or one would hide the terms they are in.
    params = jax.tree.map(
        lambda x: chance.normal(0, 0.4, x.shape).astype(np.float32),
        jax.eval_shape(network.initial_params, jax.random.key(0)),
    )
    features = [
        Featuriser(FeatureSpec.of(settings), vocabulary).supervised(example) for example in examples
    ]
    return System(settings, vocabulary, network, jax.device_put(params), features)


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=2e-3, atol=2e-4)
