"""Search on real networks with random weights, checked by the NumPy twins."""

import jax
import numpy as np
import pytest

from amrjax.config.search import SearchSettings
from amrjax.decoding.constraints import RequiredLabels
from amrjax.decoding.search import search, search_ids
from amrjax.features.batch import collate
from amrjax.features.labels import encode_labels
from amrjax.features.pieces import END
from tests.compiled import force_decode, search_batch
from tests.models import twins
from tests.models.systems import FULL, assert_close, system


@pytest.mark.parametrize("name", [FULL, f"{FULL}:edge_independent"])
def test_predicted_feedback_equals_the_equations(name):
    model = system(name)
    got = jax.device_get(force_decode(model.network, model.params, model.batch))
    for row, features in enumerate(model.features):
        twin, length = twins.read(model, features, features["target"]), len(features["target"])
        assert not np.allclose(twin.log_probs, twins.read(model, features).log_probs, atol=0.01)
        assert_close(got.log_probs[row, :length], twin.log_probs[range(length), features["target"]])
        assert_close(got.arcs[row, :length, :length], twin.arcs)
        for (later, earlier), labels in twin.labels.items():
            assert_close(got.labels[row, later, earlier], labels)


@pytest.mark.parametrize("name", [FULL, "translation_small:dual_transformer", "dual2seq_small"])
def test_every_hypothesis_scores_as_if_it_were_alone_though_the_beam_was_reordered(name):
    model, settings, limits = (
        system(name),
        SearchSettings(beam=4, alpha=0.0),
        np.full(6, 7, np.int32),
    )
    found = jax.device_get(
        search_batch(model.network, model.params, model.batch, limits, 7, settings)
    )
    # Two hypotheses with one first piece show that a slot took another's past.
    assert any(len(set(pieces[:, 0])) < 4 for pieces in found.pieces)
    for features, hypotheses, scores in zip(model.features, *found, strict=True):
        for pieces, score in zip(hypotheses.tolist(), scores, strict=True):
            target = pieces[: pieces.index(END) + 1]
            log_probs = twins.read(model, features, target).log_probs
            assert_close(score, log_probs[range(len(target)), target].sum())


def test_a_setting_that_changes_no_shape_compiles_no_new_program():
    model, limits = system(FULL), np.full(6, 7, np.int32)

    def scores(**values):
        settings = SearchSettings(beam=4, **values)
        return search_batch(model.network, model.params, model.batch, limits, 7, settings).scores

    first, programs = scores(alpha=0.0), search_batch._cache_size()
    assert not np.allclose(scores(alpha=2.0, rerank=True, require_names=True), first)
    assert search_batch._cache_size() == programs


@pytest.mark.parametrize("tied", [True, False])
def test_a_step_in_int8_is_near_one_in_float32_but_not_equal(tied):
    model = system(f"{FULL}:baseline", f"--config.model.tied_output={tied}")
    exact, rounded = (
        np.asarray(force_decode(model.network, params, model.batch).log_probs)
        for params in (model.params, model.network.for_steps(model.params, int8=True))
    )
    assert 0 < np.abs(rounded - exact).mean() < 0.05 * exact.std()


@pytest.mark.parametrize("rows", [2, 5])
def test_refilled_rows_get_the_sentences_of_one_plain_search(rows):
    model, settings = system(FULL), SearchSettings(beam=3, alpha=9)
    limits = jax.numpy.array([32, 5, 20, 0, 32, 28])
    labels = [encode_labels([(word, 2)], model.vocabulary.pieces) for word in "abcdef"]
    tables = collate([{"labels": x} for x in labels]).labels
    required = [RequiredLabels(tables, model.vocabulary.pieces.continues_word)]
    arguments = (model.network, model.params, model.batch, limits, 32, settings, required)
    whole, refilled, real = search_batch(*arguments), search_batch(*arguments, rows), limits > 0
    assert whole.pieces[:, 0, 24].any()
    np.testing.assert_array_equal(refilled.pieces[real], whole.pieces[real])
    np.testing.assert_allclose(refilled.scores, whole.scores, rtol=1e-4)


def test_only_an_input_whose_cache_overflows_is_left_without_hypotheses():
    model, settings = system(FULL), SearchSettings(beam=3, alpha=9)
    limits = jax.numpy.array([32, 4, 32, 4, 32, 4])
    arguments = (model.network, model.params, model.batch, limits, 32, settings)
    whole, small = search_batch(*arguments), search_batch(*arguments, rows=2, slots=12)
    assert np.isneginf(small.scores[::2]).all() and np.isfinite(whole.scores).all()
    np.testing.assert_allclose(small.scores[1::2], whole.scores[1::2], rtol=1e-4)


def test_an_input_that_overflows_is_searched_again(monkeypatch):
    model, settings = system(FULL), SearchSettings(beam=2, alpha=9, length_ratio=1)
    labels = [encode_labels([(word, 50)], model.vocabulary.pieces) for word in "abcdef"]
    required = [RequiredLabels(labels, model.vocabulary.pieces.continues_word)]

    def scores(slots):
        monkeypatch.setattr("amrjax.decoding.search._usual_slots", lambda *_: slots)
        beams = search_ids(model.network, model.params, model.features, settings, required)
        assert min(len(beam[0].ids) for beam in beams) > 8
        return [beam[0].score for beam in beams]

    np.testing.assert_allclose(scores(8), scores(64), rtol=1e-4)


def test_order_and_company_change_no_sentence():
    model, settings = system(FULL), SearchSettings(beam=2, length_ratio=0.5, length_margin=2)

    def texts(features):
        found = search(model.network, model.params, model.vocabulary.pieces, features, settings)
        return [sentences[0].text for sentences in found]

    together = texts(model.features)
    assert len(set(together)) > 1
    assert texts(model.features[::-1]) == together[::-1]
    assert texts(model.features[3:4]) == together[3:4]
