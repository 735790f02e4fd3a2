import json

import pytest
import sacrebleu

from tests import corpus


def test_the_best_model_and_each_checkpoint(finished_run, run, tmp_path):
    command = ("evaluate", "--model", finished_run, "--json")
    best = json.loads(run(*command, "--output", tmp_path / "out").out)
    assert [best[name] for name in ("bleu", "chrf", "ter")] == pytest.approx([100, 100, 0])
    assert "nw:2" in best["signatures"]["chrf"]
    assert (tmp_path / "out").read_text("utf-8") == corpus.lines(corpus.ENGLISH)
    every = run(*command, "--checkpoint=all").out.splitlines()
    assert [json.loads(line)["step"] for line in every] == [1980, 2000]
    assert run(*command, "--checkpoint=1980").out.splitlines() == every[:1]
    assert "best, all, 1980, 2000" in run(*command, "--checkpoint=7").err


def test_other_data_can_be_scored_but_the_model_cannot_be_changed(generator, run, tmp_path):
    (tmp_path / "other").write_text(corpus.PENMAN.replace("It rains.", "Rain falls."), "utf-8")
    command = ("evaluate", "--model", generator, "--json")
    assert 0 < json.loads(run(*command, f"--config.data.test={tmp_path}/other").out)["bleu"] < 99
    assert "but not model.width" in run(*command, "--config.model.width=8").err
    assert "no test split" in run(*command, "--config.data.test=").err


@pytest.mark.parametrize("lowercase", [False, True])
def test_score_is_sacrebleu(lowercase, run, tmp_path):
    written = [sentence.replace("The", "the").replace("cat", "cats") for sentence in corpus.ENGLISH]
    written[4] = ""
    (tmp_path / "ref").write_text(corpus.lines(corpus.ENGLISH), "utf-8-sig", newline="\r\n")
    flags = ["--ref", tmp_path / "ref", "--json", *["--lowercase"] * lowercase]
    scores = json.loads(run("score", "--hyp", "-", *flags, stdin=corpus.lines(written)).out)
    metrics = {
        "bleu": sacrebleu.BLEU(lowercase=lowercase),
        "chrf": sacrebleu.CHRF(word_order=2, lowercase=lowercase),
        "ter": sacrebleu.TER(),
    }
    for name, metric in metrics.items():
        assert scores[name] == metric.corpus_score(written, [corpus.ENGLISH]).score
        assert scores["signatures"][name] == str(metric.get_signature())
    failed, _, err = run("score", "--hyp", "-", *flags, stdin=corpus.lines(written[1:]))
    assert failed and "has 5 lines" in err and "has 6 lines" in err
