"""Runs that earlier releases trained still open, resume and fine-tune. No record may be edited."""

import json
import shutil

import pytest

from tests import corpus
from tests.released import runs


@pytest.fixture(autouse=True)
def _backbone(tmp_path, monkeypatch):
    monkeypatch.setenv("AMRJAX_BACKBONE", str(tmp_path / "t5"))


def outputs(run, model, data):
    command = ["generate", "--input", data]
    if not data.suffix:
        command = ["translate", "--input", f"{data}.en", "--graphs", f"{data}.amr"]
    if (sentences := data.with_name("sentences.txt")).exists():
        command = ["parse", "--input", sentences]
    failed, out, err = run(*command, "--model", model, "--format=jsonl", "--nbest=2")
    assert not failed, err
    return [json.loads(line) for line in out.splitlines()]


def train(run, name, work, data, *flags):
    paths = corpus.flags(data={"train": data, "dev": data})
    failed, _, err = run("train", *runs.record(name)["flags"], "--workdir", work, *paths, *flags)
    assert not failed, err
    return err


def text(output):
    return output.get("text") or output["graph"]


def best_texts(output):
    """The best sentence, and the second too if it is so close that rounding could prefer it."""
    return [text(x) for x in output["nbest"] if x["score"] > output["score"] - 0.1]


def metrics(work):
    return [json.loads(line) for line in (work / "metrics.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("name", runs.NAMES)
def test_a_run_and_its_moved_model_give_the_sentences_and_scores_of_their_release(
    name, run, tmp_path
):
    work = runs.unpack(name, tmp_path)
    found = outputs(run, work, runs.data(work))
    for ours, theirs in zip(found, runs.record(name)["outputs"], strict=True):
        assert text(ours) in best_texts(theirs) and "warnings" not in ours
        # The second and third hypotheses may be close, so only the second's score is held.
        scores = [x["score"] for x in theirs["nbest"]]
        assert [x["score"] for x in ours["nbest"]] == pytest.approx(scores, abs=1e-3)
    moved = shutil.move(work / "model", tmp_path / "moved")
    shutil.rmtree(work)
    assert outputs(run, moved, runs.data(work)) == found


@pytest.mark.parametrize("name", runs.NAMES)
def test_the_same_command_resumes_a_run_and_logs_the_losses_of_its_release(name, run, tmp_path):
    work, record = runs.unpack(name, tmp_path), runs.record(name)
    before, err = metrics(work), train(run, name, work, runs.data(work))
    assert f"Resuming after step {record['stopped_after']}" in err
    assert metrics(work)[: len(before)] == before
    for ours, theirs in zip(metrics(work)[len(before) :], record["resumed"], strict=True):
        assert {key: ours[key] for key in theirs} == pytest.approx(theirs, rel=1e-3)
    assert "has finished" in train(run, name, work, runs.data(work))


@pytest.mark.parametrize("name", ["format1/dual2seq_small", "format3/backparsing_small"])
def test_an_earlier_releases_hashes_still_show_that_the_data_has_changed(name, run, tmp_path):
    work = runs.unpack(name, tmp_path)
    (tmp_path / "data.amr").write_text(corpus.PENMAN.replace("/ boy", "/ girl"), "utf-8")
    paths = corpus.flags(data=dict.fromkeys(["train", "dev"], runs.data(work)))
    err = run("train", *runs.record(name)["flags"], "--workdir", work, *paths).err
    assert "train and dev data has changed" in err


def test_a_model_in_format_1_fine_tunes_under_todays_preset(run, tmp_path):
    """The preset has since gained copying, for which the model has no weights."""
    name, tuned = "format1/backparsing_small", tmp_path / "tuned"
    work = runs.unpack(name, tmp_path)
    flags = corpus.flags(
        optimiser={"learning_rate": 1e-5}, train={"init_from": work / "model", "steps": 2}
    )
    assert "model.copy=False" in train(run, name, tuned, runs.data(work), *flags)
    learned = runs.record(name)["resumed"][-1]["dev_loss"]
    assert metrics(tuned)[-1]["dev_loss"] == pytest.approx(learned, rel=0.05)
    found = outputs(run, tuned, runs.data(work))
    for ours, theirs in zip(found, runs.record(name)["outputs"], strict=True):
        assert len(best_texts(theirs)) > 1 or ours["text"] == theirs["text"]
