"""Feedback that knows the word: the same in training and in search, and true to its names."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy.special import log_softmax

from amrjax.config.search import SearchSettings
from amrjax.decoding.scoring import log_probabilities
from amrjax.features.batch import Lengths, collate, only_inputs
from amrjax.features.pieces import PAD
from amrjax.models.backparsing import gold_parse
from amrjax.models.word_aligner import WordAligner
from amrjax.training.objective import compute_losses
from tests.compiled import force_decode, search_batch
from tests.models.systems import FULL, WORD_AWARE, assert_close, system

NO_PATHS = "--config.model.graph_relations=False"
SYSTEMS = [
    (FULL, WORD_AWARE, "--config.model.copy=True"),
    (f"{FULL}:node_integrated", WORD_AWARE, "--config.model.coverage=False"),
    (f"{FULL}:edge_independent", WORD_AWARE, NO_PATHS),
]


@pytest.mark.parametrize("name", SYSTEMS, ids=" ".join)
def test_search_gets_the_very_feedback_of_training(name):
    model = system(*name)
    batch, real = model.batch, model.batch.target != PAD
    whole = log_softmax(model.predict(batch).logits, -1)
    given = np.take_along_axis(whole, batch.target[..., None], -1)[..., 0]
    assert_close(force_decode(model.network, model.params, batch).log_probs[real], given[real])


def test_whole_sentences_are_scored_as_the_steps_of_search_score_them():
    model = system(*SYSTEMS[0])
    steps = force_decode(model.network, model.params, model.batch).log_probs
    pairs = [only_inputs(x) | {"target": x["target"]} for x in model.features]
    scores = log_probabilities(model.network, model.params, pairs, 16)
    assert_close(np.array(scores), steps.sum(-1, where=model.batch.target != PAD))


def test_no_prediction_reads_the_gold_parse_a_later_word_or_padding():
    model, t = system(*SYSTEMS[0]), 3
    changed = model.batch._replace(alignment=0 * model.batch.alignment, arcs=0 * model.batch.arcs)
    changed.target[:, t:] = 77
    before, after = (model.predict(x).logits for x in (model.batch, changed))
    np.testing.assert_array_equal(before[:, : t + 1], after[:, : t + 1])
    assert not np.allclose(before[:, t + 1], after[:, t + 1])
    padded = model.predict(collate(model.features, 8, Lengths(0, 41, 42, 0, 44, 45))).logits
    real = model.batch.target != PAD
    assert_close(padded[:6, : real.shape[1]][real], before[real])
    assert np.isfinite(padded).all()


def test_each_hypothesis_keeps_its_own_alignments_when_the_beam_is_reordered():
    model, settings = system(*SYSTEMS[0]), SearchSettings(beam=4, alpha=0)
    limits = np.full(6, 7, np.int32)
    pieces, scores = search_batch(model.network, model.params, model.batch, limits, 7, settings)
    for rank in range(4):
        target = np.asarray(pieces[:, rank])
        forced = force_decode(model.network, model.params, model.batch._replace(target=target))
        assert_close(forced.log_probs.sum(-1, where=target != PAD), scores[:, rank])


@pytest.fixture
def told_of_gold(monkeypatch):
    """`The boy wants to go.`, with the feedback of an aligner that is always right."""
    flags = ("--config.features.pieces=999", "--config.model.label_embeddings=independent")
    model = system(FULL, WORD_AWARE, *flags)
    batch = jax.tree.map(jnp.asarray, collate(model.features[:1]))
    monkeypatch.setattr(WordAligner, "__call__", lambda *_: batch.alignment)
    network = model.network.bind({"params": model.params})
    feedback, (graph,) = network.decoder.word_aware, network.encode(batch)
    prefix = feedback(feedback.constants(graph), batch.target, network.pieces(batch.target))
    return model, batch, graph, prefix


def test_right_alignments_give_the_gold_arcs_and_labels(told_of_gold):
    model, batch, _, prefix = told_of_gold
    gold = gold_parse(batch.alignment, batch.arcs, 7, model.network.sizes.labels)
    assert batch.arcs.shape[1] == 3
    jax.tree.map(assert_close, prefix.parse, gold)


def test_each_node_is_related_to_the_last_one_said_and_marked_once_said(told_of_gold):
    model, _, graph, prefix = told_of_gold
    said, just_said = model.params["decoder"]["word_aware"]["coverage"]
    # The nodes are NULL, want, boy and go. `The` and `to` have none.
    for position, current, so_far in [(0, 0, []), (1, 2, [2]), (3, 1, [1, 2]), (4, 3, [1, 2, 3])]:
        expected = np.array(graph.structure.relations[0, current])
        expected[so_far] += np.tanh(2) * said
        expected[current] += just_said * (position in (1, 4))
        assert_close(prefix.relations[0, position], expected)


def test_the_aligner_learns_from_each_words_gold_nodes():
    model = system(*SYSTEMS[0])
    batch = collate(model.features, 8, Lengths(0, 41, 42, 0, 44, 45))
    predictions = jax.tree.map(jnp.asarray, model.predict(batch))
    expected = -sum(
        batch.alignment[row, t] @ np.log(predictions.input_alignment[row, t + 1] + 1e-9)
        for row, features in enumerate(model.features)
        for t in range(len(features["target"]) - 1)
    )
    assert_close(compute_losses(predictions, batch, model.settings).terms["alignment"], expected)
