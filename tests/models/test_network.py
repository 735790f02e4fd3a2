"""Every system against its NumPy twin, and against itself step by step."""

import dataclasses
import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy.special import log_softmax

from amrjax.backbones.scratch import FromScratch
from amrjax.features.batch import Lengths, collate
from amrjax.features.pieces import PAD, START
from amrjax.models.backparsing import gold_parse
from amrjax.models.interface import Sizes
from amrjax.models.network import Network
from amrjax.models.transformer_encoder import EncoderLayer
from tests.corpus import settings_of
from tests.models import twins
from tests.models.systems import BACK_PARSING, FULL, RECURRENT, TRANSFORMERS, assert_close, system

UNTIED = "--config.model.tied_output=False"
ALL = [
    *((name,) for name in BACK_PARSING + TRANSFORMERS + RECURRENT),
    (FULL, "--config.features.rare_paths=back_off", "--config.features.paths=3"),
    (FULL, "--config.features.rare_paths=other", "--config.features.paths=3", UNTIED),
    ("dual2seq_small", "--config.features.max_neighbours=1", UNTIED),
]
FAMILIES = [FULL, "translation_small:dual_transformer", "dual2seq_small"]


@pytest.mark.parametrize("name", ALL, ids=" ".join)
def test_a_padded_batch_equals_the_equations_on_each_example_alone(name):
    model = system(*name)
    got = model.predict(model.batch)
    for row, features in enumerate(model.features):
        twin, length = twins.read(model, features), len(features["target"])
        assert_close(log_softmax(got.logits[row, :length], -1), twin.log_probs)
        assert_close(got.attention[row, :length, : twin.attention.shape[1]], twin.attention)
        if model.settings.model.edge_prediction:
            assert_close(np.exp(got.arcs[row, :length, :length]), twin.arcs)
            for index, (later, earlier, _) in enumerate(features["arcs"]):
                assert_close(np.exp(got.labels[row, index]), twin.labels[later, earlier])


@pytest.mark.parametrize("name", ALL, ids=" ".join)
def test_steps_given_the_gold_feedback_equal_the_whole_sequence_pass(name):
    model = system(*name)
    batch, s = model.batch, model.settings.model
    length, real = batch.target.shape[1], batch.target != PAD

    @jax.jit
    def stepwise(params):
        step, cache = model.network.start_decoding(params, batch, 1, length)
        arrays = jax.tree.map(jnp.asarray, batch)
        gold = gold_parse(arrays.alignment, arrays.arcs, length, model.network.sizes.labels)
        previous = jnp.roll(arrays.target, 1, 1).at[:, 0].set(START)

        def advance(cache, t):
            output, cache = step(cache, previous[:, t, None], t)
            if s.back_parses:
                given = {k: x[:, t, None] for k, x in gold._asdict().items() if x is not None}
                parse = cache.beams.parse._replace(**given)
                cache = cache._replace(beams=cache.beams._replace(parse=parse))
            return cache, output._replace(overflows=None)

        outputs = jax.lax.scan(advance, cache, jnp.arange(length))[1]
        return jax.tree.map(lambda x: x[:, :, 0].swapaxes(0, 1), outputs)

    steps, whole = jax.device_get(stepwise(model.params)), model.predict(batch)
    assert_close(steps.log_probs[real], log_softmax(whole.logits, -1)[real])
    assert_close(steps.attention[real], whole.attention[real])
    if s.edge_prediction:
        assert_close(steps.arcs[real], np.exp(whole.arcs)[real])


@pytest.mark.parametrize("name", FAMILIES)
def test_no_position_sees_its_own_word_or_parse_or_any_later_one(name):
    model, t = system(name), 3
    batch = model.batch
    changed = jax.tree.map(np.copy, batch)
    changed.target[:, t:] = 77
    if batch.arcs is not None:
        changed.alignment[:, t:] = np.roll(changed.alignment[:, t:], 1, -1)
        changed.arcs[changed.arcs[..., 0] >= t] = (t, 0, 2)
    before, after = model.predict(batch), model.predict(changed)
    for field in ("logits", "attention", "arcs"):
        if (old := getattr(before, field)) is not None:
            np.testing.assert_array_equal(old[:, : t + 1], getattr(after, field)[:, : t + 1])
    assert not np.allclose(before.logits[:, t + 1], after.logits[:, t + 1])
    if before.arcs is not None:
        assert not np.triu(np.exp(before.arcs), 1).any()


@pytest.mark.parametrize("name", FAMILIES)
def test_more_padding_and_other_neighbours_change_nothing(name):
    model = system(name)
    features, length = model.features[0], len(model.features[0]["target"])
    crowded = collate([model.features[5], features], 4, Lengths(40, 41, 42, 43, 44))
    alone, among = model.predict(collate([features])), model.predict(crowded)
    assert_close(among.logits[1, :length], alone.logits[0])
    assert np.isfinite(among.logits).all()


@pytest.mark.parametrize("name", FAMILIES)
def test_bfloat16_stays_near_float32(name):
    exact, rough = system(name), system(name, "--config.model.dtype=bfloat16")
    a, b = (model.predict(model.batch).logits for model in (exact, rough))
    assert b.dtype == np.float32
    assert 0 < np.abs(a - b).mean() < 0.05 * np.abs(a).mean()


def test_a_transformer_layer_hands_on_its_states_in_the_compute_dtype():
    settings = system(FULL, "--config.model.dtype=bfloat16").network.settings
    states, mask = np.zeros((1, 3, settings.width), "bfloat16"), np.ones((1, 3), bool)
    run = functools.partial(EncoderLayer(settings).init_with_output, jax.random.key(0))
    (output, _), _ = jax.eval_shape(run, states, mask, None, None)
    assert output.dtype == "bfloat16"


def _parameters(settings, sizes):
    shapes = jax.eval_shape(
        Network(FromScratch().architecture(settings), sizes).initial_params, jax.random.key(0)
    )
    return sum(x.size for x in jax.tree.leaves(shapes))


def test_the_paper_size_is_within_3_percent_of_the_authors():
    sizes = Sizes(pieces=10_004, relations=5_003, labels=63)
    count = _parameters(settings_of("backparsing_ldc2017t10").model, sizes)
    assert count == pytest.approx(67_923_922, rel=0.03)


def test_dual2seq_and_self_differ_in_size_only_by_their_vocabularies():
    amr, chain = system("dual2seq_small"), system("translation_small:dual2seq_self")
    a, b, s = amr.network.sizes, chain.network.sizes, amr.settings.model
    tables = (a.nodes - b.nodes) * s.width + (a.roles - b.roles) * s.relation_width
    assert a.nodes != b.nodes
    assert _parameters(s, a) - _parameters(chain.settings.model, b) == tables


def test_shared_blocks_have_the_size_of_one():
    settings, sizes = settings_of("translation_wmt16:transformer").model, Sizes(1_000)
    one = dataclasses.replace(settings, layers=1, share_layers=False)
    assert settings.layers == 6
    assert _parameters(settings, sizes) == _parameters(one, sizes)


def test_a_large_graph_is_encoded_in_blocks_with_the_same_result(monkeypatch):
    model = system(FULL)

    def encode(params):
        return model.network.bind({"params": params}).encode(model.batch)[0].states

    whole = jax.jit(lambda params: encode(params))(model.params)
    monkeypatch.setattr("amrjax.models.pair_relations.MOST_POSITIONS_AT_ONCE", 2)
    monkeypatch.setattr("amrjax.models.pair_relations._QUERIES_AT_ONCE", 4)
    traced = jax.jit(lambda params: encode(params)).trace(model.params)
    nodes = model.batch.nodes.shape[1]
    assert f"{nodes},{nodes},{model.settings.model.relation_width}]" not in str(traced.jaxpr)
    assert_close(traced.lower().compile()(model.params), whole)
