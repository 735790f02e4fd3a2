import json

import pytest
import sacrebleu

from tests import corpus

DAMAGED = [*corpus.ENGLISH[:1], corpus.ENGLISH[2], *corpus.ENGLISH[2:5], "The baker sold cakes."]


def test_any_output_has_brackets_lengths_and_preservation_rates(run, tmp_path):
    (tmp_path / "a.amr").write_text(corpus.PENMAN, "utf-8")
    (tmp_path / "out").write_text(corpus.lines(DAMAGED), "utf-8")
    command = ("analyse", "--graphs", tmp_path / "a.amr", tmp_path / "out")
    found = json.loads(run(*command, "--json").out)
    short, long = found["brackets"]["sentence_length"]
    assert [(x["bracket"], x["examples"]) for x in (short, long)] == [("≤5", 3), ("6–10", 3)]
    written, right = ([texts[n] for n in (1, 2, 5)] for texts in (DAMAGED, corpus.ENGLISH))
    assert long["bleu"] == [sacrebleu.corpus_bleu(written, [right]).score]
    assert (long["length"], long["reference_length"]) == ([pytest.approx(7)], pytest.approx(23 / 3))
    assert [x["examples"] for x in found["brackets"]["reentrancies"]] == [5, 1]
    # Of 19 concepts, `old` and `12` are gone. So are their 2 of 14 relations, and 2 are turned.
    rates = {"concepts": 100 * 17 / 19, "relations": 100 * 10 / 14}
    assert found["systems"][0]["automatic_preservation"] == pytest.approx(rates)
    assert found["automatic_preservation_of_references"] == {"concepts": 100, "relations": 100}
    assert "Automatic preservation" in run(*command).out
    assert "give --graphs" in run("analyse", tmp_path / "out").err


def test_subwords_are_joined_on_both_sides(run, tmp_path):
    (path := tmp_path / "cut").write_text("Der alte Bä@@ cker singt heute .\n", "utf-8")
    found = json.loads(run("analyse", path, "--source", path, "--ref", path, "--json").out)
    assert found["systems"][0]["bleu"]["score"] == pytest.approx(100)
