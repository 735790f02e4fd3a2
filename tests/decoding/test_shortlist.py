"""Search that scores only a shortlist of the subwords."""

import numpy as np
import pytest

from amrjax.config.search import SearchSettings
from amrjax.decoding.constraints import RequiredLabels
from amrjax.decoding.search import search_ids
from amrjax.features.labels import encode_labels
from amrjax.features.pieces import NULL
from amrjax.features.shortlist import Shortlist, common_subwords
from amrjax.storage.manifest import read_model_info
from tests import tiny_t5
from tests.models.systems import system

SETTINGS = SearchSettings(beam=3, length_ratio=0.0, length_margin=8, no_repeat=2)


@pytest.mark.parametrize("flan", [False, True], ids=["tied", "untied"])
def test_a_shortlist_changes_nothing_but_the_choice_of_subwords(flan, tmp_path):
    folder = tiny_t5.write(tmp_path / "t5", flan)
    model = system("t5_small:plain", f"--config.model.pretrained={folder}")
    pieces, inputs = model.vocabulary.pieces, model.features[:2]
    required = [RequiredLabels([encode_labels([("o 37", 90)], pieces)] * 2, pieces.continues_word)]

    def best(shortlist):
        arguments = (model.network, model.params, inputs, SETTINGS, required)
        return [beam[0] for beam in search_ids(*arguments, shortlist=shortlist)]

    # The label's subwords are left out of the common ones, so they move to the inputs' own columns.
    nearly_all = Shortlist(pieces, sorted({*range(len(pieces))} - {*pieces.encode("o 37")}))
    for got, expected in zip(best(nearly_all), best(None), strict=True):
        assert got.ids == expected.ids
        np.testing.assert_allclose(got.score, expected.score, rtol=1e-4)
    few = Shortlist(pieces, range(NULL + 9))
    for got, features in zip(best(few), inputs, strict=True):
        own = few.own(features["nodes"].tolist(), pieces.encode("o 37"))
        assert "o 37" in pieces.decode(got.ids) and {*got.ids} <= {*few.common, *own}


def test_an_input_brings_the_forms_of_its_words():
    pieces = read_model_info("builtin://parser").vocabulary.pieces
    shortlist = Shortlist(pieces, common_subwords(["the", "the", "the"], pieces))
    listed = {*shortlist.common, *shortlist.own(pieces.encode("irrigate orchard"))}
    assert {*pieces.encode("the irrigation Orchards irrigated")} <= listed
    assert not {*pieces.encode("volcano")} <= listed
