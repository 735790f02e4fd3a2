import jax.numpy as jnp
import numpy as np
import pytest
from scipy.special import log_softmax

from amrjax.features.labels import stem_ends
from amrjax.features.pieces import PAD
from amrjax.models.label_pieces import LabelPieces
from tests import corpus
from tests.compiled import force_decode
from tests.models.systems import assert_close, system


@pytest.mark.parametrize("name", ["backparsing_small:baseline", "recurrent_to_text_small:grn"])
def test_steps_that_copy_equal_the_whole_sequence_pass(name):
    model = system(name, "--config.model.copy=True")
    batch, real = model.batch, model.batch.target != PAD
    whole = log_softmax(model.predict(batch).logits, -1)
    given = np.take_along_axis(whole, batch.target[..., None], -1)[..., 0]
    assert_close(force_decode(model.network, model.params, batch).log_probs[real], given[real])
    without = model.predict(batch._replace(labels=0 * batch.labels)).logits
    assert not np.allclose(log_softmax(without, -1), whole, atol=0.1)


def test_a_label_proposes_its_next_piece_and_starts_again_if_it_is_left():
    labels = LabelPieces.of(np.array([[[7, 3, 1, 0], [8, 0, 0, 0], [9, 0, 0, 0]]]))
    state, proposed = labels.initial_state(1), []
    for piece in (7, 8, 5, 7, 7, 8, 9):
        assert not labels.is_written(state)[0, 0, 0]
        state = labels.advance(state, jnp.array([[piece]]))
        proposed.append(int(labels.next_ids(state)[0, 0, 0]))
    assert proposed == [8, 9, 7, 8, 8, 9, 7] and labels.is_written(state)[0, 0, 0]


def test_an_ending_is_cut_from_a_label_and_the_text_stays_as_written():
    example, pieces = corpus.examples()[0], system("backparsing_small").vocabulary.pieces
    cuts = stem_ends(example.target, example.graph)
    assert cuts == [len("The boy want")]
    assert pieces.decode(pieces.encode(example.target, cuts)) == example.target
