"""The PyTorch rival computes what amrjax computes."""

import dataclasses

import numpy as np
import pytest

from amrjax.decoding.search import length_limit
from amrjax.features.batch import Lengths
from amrjax.features.pieces import END
from amrjax.training.step import Trainer
from tests.compiled import search_batch
from tests.models.systems import FULL, system

pytest.importorskip("torch")

from benchmarks.baseline import parts, running

SYSTEMS = [(FULL,), ("dual2seq_small",), ("dual2seq_small", "--config.model.tied_output=False")]


@pytest.mark.parametrize("name", SYSTEMS, ids=" ".join)
def test_the_same_weights_give_the_same_loss(name):
    model = system(*name)
    sums = Trainer(model.network, model.settings).measure(model.params, model.batch)
    rival = running.build(model.params, model.settings).eval()
    loss = rival(parts.tensors(model.batch, running.DEVICE)).item()
    assert loss == pytest.approx(float(sums.total / sums.tokens), rel=1e-4)


@pytest.mark.parametrize("name", SYSTEMS[:2], ids=" ".join)
def test_the_same_weights_give_the_same_sentences(name):
    model = system(*name)
    options = dataclasses.replace(model.settings.search, length_ratio=0.3, length_margin=4)
    limits = np.array([length_limit(Lengths.of(x), options) for x in model.features], np.int32)
    found = search_batch(
        model.network, model.params, model.batch, limits, int(limits.max()), options
    )
    rival = running.build(model.params, dataclasses.replace(model.settings, search=options))
    expected = [pieces[: pieces.index(END)] for pieces in found.pieces[:, 0].tolist()]
    assert running.search(rival, model.features) == expected
