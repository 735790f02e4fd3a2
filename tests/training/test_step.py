"""The training step and search as programs: their memory, and the devices that they lower for."""

import dataclasses
import logging
import math
import re

import jax
import numpy as np
import pytest
from joblib.externals import loky

from amrjax.features.batch import collate
from amrjax.features.featuriser import Featuriser
from amrjax.features.spec import FeatureSpec
from amrjax.runtime.mesh import global_batch
from amrjax.training.compiling import compile_ahead
from amrjax.training.step import Trainer
from tests import corpus
from tests.compiled import search_batch
from tests.models.systems import FULL, assert_close, system

FAMILIES = [FULL, "translation_small:dual_transformer", "dual2seq_small"]


def lowered(model, *platforms):
    """Yields the text of the training step and of search, lowered for each platform."""
    trainer, limits = Trainer(model.network, model.settings), np.full(6, 9, np.int32)
    rows = None if model.network.settings.decoder == "lstm" else 2
    searching = (
        model.network,
        model.params,
        model.batch,
        limits,
        32,
        model.settings.search,
        (),
        rows,
    )
    for function, arguments in [
        (trainer.update_with_seed, (trainer.layout, model.batch, 1, 0, trainer.schedule)),
        (search_batch, searching),
    ]:
        for platform in platforms:
            yield jax.export.export(function, platforms=[platform])(*arguments).mlir_module()


@pytest.mark.parametrize("name", FAMILIES)
def test_the_step_and_search_lower_for_accelerators_with_no_call_to_the_host(name):
    for text in lowered(system(name, "--config.model.dtype=bfloat16"), "tpu", "cuda"):
        assert "dot_general" in text
        assert not re.search(r"callback|stablehlo\.(send|recv|infeed|outfeed)", text)


def test_every_product_of_a_float32_model_has_full_precision_on_a_tpu():
    for text in lowered(system(FULL, "--config.model.dtype=float32"), "tpu"):
        products = re.findall(r"stablehlo\.dot_general.*", text)
        assert products and all("HIGHEST" in x for x in products)


@pytest.mark.parametrize("name", [FULL, "dual2seq_small"])
def test_accumulated_halves_and_rematerialising_give_the_same_gradient(name):
    def first_moments(*flags):
        model = system(name, *corpus.NO_DROPOUT, *flags)
        trainer = Trainer(model.network, model.settings)
        state, sums = trainer.update(trainer.initial_state(model.params), model.batch, 1)
        return jax.tree.map(lambda x: 100 * x, state.optimiser[1][0].mu), sums

    flags = corpus.flags(train={"accumulation": 2}, model={"rematerialise": True})
    jax.tree.map(assert_close, first_moments(*flags), first_moments())


def test_no_step_compiles_after_its_shapes_were_compiled_ahead(monkeypatch, caplog):
    monkeypatch.setattr(loky, "cpu_count", lambda: 2)
    model = system(f"{FULL}:baseline")
    trainer = Trainer(model.network, model.settings)
    state, batches = trainer.initial_state(), [collate(model.features[:n]) for n in (1, 2)]

    def compilations():
        return caplog.text.count("Finished XLA compilation of jit(_update)")

    with caplog.at_level(logging.DEBUG, "jax"):
        compile_ahead(trainer, batches)
        assert compilations() == 2
        for step, batch in enumerate(batches, 1):
            state, _ = trainer.update(state, global_batch(trainer.mesh, batch), step)
        assert compilations() == 2


def test_accumulating_and_rematerialising_save_memory():
    def workspace(**sections):
        model = system(f"{FULL}:baseline", "--config.model.layers=3", *corpus.flags(**sections))
        trainer = Trainer(model.network, model.settings)
        step = trainer.update_with_seed.lower(
            trainer.layout, collate(model.features, 256), 1, 0, trainer.schedule
        )
        return step.compile().memory_analysis().temp_size_in_bytes

    plain = workspace()
    assert workspace(train={"accumulation": 4}) < 0.4 * plain
    assert workspace(model={"rematerialise": True}) < 0.8 * plain


def test_500_nodes_train_with_no_array_of_nodes_by_nodes_by_width():
    model = system(FULL, *corpus.flags(model={"width": 64, "layers": 1}))
    branches = "".join(f" :mod (x{n} / a :mod (y{n} / a))" for n in range(250))
    (example,) = corpus.examples(f"# ::snt The boy sings.\n(a / a{branches})")
    features = Featuriser(FeatureSpec.of(model.settings), model.vocabulary).supervised(
        dataclasses.replace(example, links=((0, 0), (1, 1)))
    )
    batch, nodes = collate([features]), len(features["nodes"])
    trainer = Trainer(model.network, model.settings)
    step = trainer.update_with_seed.lower(trainer.layout, batch, 1, 0, trainer.schedule)
    shapes = re.findall(r"tensor<([\dx]+)x", step.as_text())
    largest = max(math.prod(map(int, shape.split("x"))) for shape in shapes)
    assert nodes > 500 and largest == nodes * nodes * model.settings.model.relation_width
    state, before = trainer.update(trainer.initial_state(), batch, 1)
    assert trainer.update(state, batch, 1)[1].total < before.total
