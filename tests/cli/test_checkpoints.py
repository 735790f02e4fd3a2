"""Checkpoints in use: watching, averaging and fine-tuning."""

import json
import shutil

import jax
import numpy as np
import pytest

import amrjax
from amrjax.storage.model_folder import load_model
from amrjax.storage.snapshots import load_checkpoint
from amrjax.storage.work_folder import WorkFolder
from tests import corpus
from tests.released import runs


def test_watching_waits_for_the_run_and_scores_each_checkpoint_once(
    finished_run, run, tmp_path, monkeypatch
):
    def copy(*but):
        ignored = shutil.ignore_patterns(*but)
        shutil.copytree(finished_run, tmp_path / "run", ignore=ignored, dirs_exist_ok=True)

    def save_halfway():
        (tmp_path / "run" / "checkpoints" / "2000.orbax-checkpoint-tmp").mkdir()

    events = [lambda: copy("2000", "finished.json"), save_halfway, copy]
    monkeypatch.setattr("amrjax.workflows.evaluate.sleep", lambda _: events.pop(0)())
    failed, out, _ = run("evaluate", "--model", tmp_path / "run", "--watch", "--json")
    assert not failed and not events
    assert [json.loads(line)["step"] for line in out.splitlines()] == [1980, 2000]


def test_the_average_is_a_model_folder_with_the_mean_weights(finished_run, run, tmp_path):
    command = ("average", "--model", finished_run, "--output", tmp_path / "mean")
    assert "has 2 checkpoints, not 3" in run(*command, "--last=3").err
    assert not run(*command, "--last=2").failed
    jax.tree.map(
        lambda mean, a, b: np.testing.assert_allclose(mean, (a + b) / 2, rtol=1e-6, atol=1e-9),
        load_model(tmp_path / "mean").params,
        *(load_checkpoint(WorkFolder(finished_run), step).params for step in (1980, 2000)),
    )
    assert amrjax.load(tmp_path / "mean").generate(corpus.GRAPHS) == corpus.ENGLISH
    assert "give a new folder" in run(*command).err


@pytest.fixture
def fine_tune(generator, run, tmp_path):
    shutil.copytree(generator / "model", tmp_path / "start")
    (tmp_path / "new.amr").write_text("# ::snt Quite new.\n(n / new)\n")
    flags = corpus.flags(
        data={"train": tmp_path / "new.amr", "dev": tmp_path / "new.amr"},
        optimiser={"learning_rate": 1e-5, "schedule": "constant"},
        train={"init_from": tmp_path / "start", "select_by": "loss"},
    )
    flags += runs.stored_flags(generator, "search")
    tiny = [x for x in corpus.TINY if not x.startswith("--config.model.")]
    command = ("train", "--config=backparsing_small", "--workdir", tmp_path / "run")
    return lambda *more: run(
        *command, *corpus.in_effect("backparsing_small", [*tiny, *flags]), *more
    )


def test_the_starting_weights_win_if_fine_tuning_only_harms_them(fine_tune, tmp_path):
    (tmp_path / "dev.amr").write_text(corpus.PENMAN, "utf-8")  # The model knows these by heart.
    flags = corpus.flags(data={"dev": tmp_path / "dev.amr"}, optimiser={"learning_rate": 0.1})
    assert "fine-tuning did not help" in fine_tune(*flags).err
    first, *_, last = map(json.loads, (tmp_path / "run" / "metrics.jsonl").read_text().splitlines())
    assert first["step"] == 0 and first["dev_loss"] < last["dev_loss"]
    shutil.rmtree(tmp_path / "run" / "model")
    assert "written again from checkpoint 0" in fine_tune(*flags).err
    start, best = (load_model(tmp_path / name) for name in ("start", "run"))
    jax.tree.map(np.testing.assert_array_equal, best.params, start.params)


def test_fine_tuning_starts_from_the_weights_and_outlives_their_folder(fine_tune, tmp_path):
    failed, _, err = fine_tune("--config.features.pieces=999")
    assert not failed and "Starting from the weights" in err and "is now 999" in err
    assert amrjax.load(tmp_path / "run").generate(corpus.GRAPHS) == corpus.ENGLISH
    shutil.rmtree(tmp_path / "start")
    assert (
        "Resuming after step 4"
        in fine_tune("--config.features.pieces=999", "--config.train.steps=5").err
    )


def test_weights_of_another_shape_are_refused_by_key(fine_tune):
    assert "model.heads was 4 and is now 2" in fine_tune("--config.model.heads=2").err
