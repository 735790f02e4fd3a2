import pytest

from amrjax.evaluation.grammar import feature_f1
from amrjax.formats.treebank import TaggedSentence


def test_f1_counts_nouns_and_verbs_unless_all_words_are_asked_for():
    tags = (("past", "passive"), ("past",), ())
    gold = [TaggedSentence("a b c", ((0, 1), (2, 3), (4, 5)), tags, (True, True, False))]
    predicted = [[("past", "passive"), ("present",), ("past",)]]
    expected = {"past": 200 / 3, "present": 0, "passive": 100, "mean": 500 / 9}
    assert feature_f1(predicted, gold) == pytest.approx(expected)
    assert feature_f1(predicted, gold, all_words=True)["past"] == 50
