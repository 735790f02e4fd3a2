import dataclasses
import json
import shutil

import filelock
import jax
import pytest

import amrjax
from amrjax.storage.model_folder import load_model, save_model
from amrjax.storage.work_folder import WorkFolder
from amrjax.training.step import Trainer
from tests import corpus
from tests.jobs import QUICK


@pytest.fixture
def train(run, tmp_path):
    data = tmp_path / "data.amr"
    data.write_text(corpus.PENMAN, "utf-8")

    def train(*flags, folder="run", preset="backparsing_small", data=data):
        paths = corpus.flags(data={"train": data, "dev": data}) + QUICK
        keys = [*corpus.TINY, *paths, *(x for x in flags if x.startswith("--config."))]
        others = [x for x in flags if x not in keys]
        command = ("train", "--config", preset, "--workdir", tmp_path / folder)
        return run(*command, *corpus.in_effect(preset, keys), *others)

    return train


def metrics(folder):
    lines = map(json.loads, (folder / "metrics.jsonl").read_text().splitlines())
    return [{k: v for k, v in line.items() if k != "tokens_per_second"} for line in lines]


def test_the_work_folder(train, tmp_path):
    assert not train("--config.train.log_every=2").failed
    names = {path.name.split(".out")[0] for path in (tmp_path / "run").iterdir()}
    assert names >= {"config.json", "metrics.jsonl", "events", "checkpoints", "model"}
    assert [line["step"] for line in metrics(tmp_path / "run") if "loss" in line] == [2, 4]


def test_a_resumed_run_ends_as_an_unbroken_one_and_then_exits_at_once(train, tmp_path, monkeypatch):
    every = "--config.train.checkpoint_every=2"
    assert not train(every, folder="whole").failed
    shutil.copytree(tmp_path / "whole", tmp_path / "run")
    for name in ("checkpoints/4", "model"):
        shutil.rmtree(tmp_path / "run" / name)
    (tmp_path / "run" / "finished.json").unlink()
    with (tmp_path / "run" / "metrics.jsonl").open("a") as file:
        file.write('{"step": 5, "lo')
    assert "Resuming after step 2" in train(every).err
    assert metrics(tmp_path / "run") == metrics(tmp_path / "whole")
    assert "Resuming after step 4" in train(every, "--config.train.steps=5").err
    monkeypatch.delattr(Trainer, "__init__")
    assert train(every, "--config.train.steps=5")[:2] == (False, "")


def test_a_model_ahead_of_the_checkpoints_stays_until_beaten_and_follows_its_data(
    train, run, tmp_path
):
    assert not train().failed
    work = WorkFolder(tmp_path / "run")
    save_model(work.model, dataclasses.replace(load_model(work.model), step=5, dev_score=0.01))
    moved = (tmp_path / "data.amr").rename(tmp_path / "moved.amr")
    assert "dev loss 0.01 at step 5" in train("--config.train.steps=6", data=moved).err
    assert load_model(work.model).step == 5
    assert load_model(work.model).settings.data.dev == str(moved)
    shutil.rmtree(tmp_path / "run" / "checkpoints")
    assert "checkpoints are gone" in train("--config.train.steps=7", data=moved).err


@pytest.mark.parametrize("name", ["config.json", "data.json", "metrics.jsonl"])
def test_a_users_own_files_are_not_replaced(name, train, tmp_path):
    (tmp_path / name).write_text('{"mine": 1}\n')
    assert f"would replace its {name}" in train(folder=".").err
    assert (tmp_path / name).read_text() == '{"mine": 1}\n'


def test_resuming_with_another_model_or_other_data_is_refused(train, tmp_path):
    assert not train().failed
    assert "is at step 4: train.steps must be more" in train("--config.train.steps=3").err
    assert "model.width was 32 and is now 64" in train("--config.model.width=64").err
    (tmp_path / "data.amr").write_text(corpus.PENMAN.replace("boy", "girl"), "utf-8")
    assert "train and dev data has changed" in train().err


def test_a_file_added_to_a_finished_runs_data_is_noticed(train, run, tmp_path):
    folder = tmp_path / "graphs"
    folder.mkdir()
    shutil.copy(tmp_path / "data.amr", folder / "a.amr")
    assert not train(data=folder).failed
    shutil.copy(tmp_path / "data.amr", folder / "b.amr")
    assert "data has changed" in train(data=folder).err
    assert "not the dev split" in run("evaluate", "--model", tmp_path / "run", "--split=dev").err


def test_epochs_replace_steps_and_can_be_raised_but_not_lowered(train, tmp_path):
    flags = ["--config.batch.max_rows=2", "--config.batch.rows_multiple=2"]
    assert "6 steps make 2.0 epochs" in train(*flags, "--config.train.epochs=2").err
    assert "has finished" in train(*flags, "--config.train.epochs=2").err
    assert "at epoch 2.00: train.epochs must be" in train(*flags, "--config.train.epochs=1").err
    assert "Resuming after step 6" in train(*flags, "--config.train.epochs=3").err
    assert metrics(tmp_path / "run")[-1]["step"] == 9


def test_the_log_shows_the_gap_between_gold_and_predicted_feedback(finished_run, train, tmp_path):
    (line,) = (x for x in metrics(finished_run) if x["step"] == 2000)
    assert line["dev_loss_predicted"] != pytest.approx(line["dev_loss"], rel=1e-4)
    assert not train("--config.model.node_feedback=True").failed
    model, line = amrjax.load(tmp_path / "run"), metrics(tmp_path / "run")[-1]
    featurise = load_model(tmp_path / "run").featuriser.with_target
    tokens = sum(len(featurise(example)["target"]) for example in corpus.examples())
    loss = -sum(model.score(corpus.GRAPHS, corpus.ENGLISH)) / tokens
    assert [line["dev_loss"], line["dev_loss_predicted"]] == pytest.approx([loss, loss], rel=1e-3)


def test_a_second_job_is_refused(train, tmp_path):
    with filelock.FileLock(tmp_path / "run" / ".lock"):
        assert "another job" in train().err


def test_a_bad_graph_stops_training_unless_it_is_to_be_skipped(train, tmp_path):
    bad = tmp_path / "bad.amr"
    bad.write_text(corpus.PENMAN + "# ::snt x\n(a / b\n\n(c / d)\n", "utf-8")
    flag = f"--config.data.train={bad}"
    failed, out, err = train(flag)
    assert (failed, out) == (True, "") and err.endswith(f"{bad}:19: the graph lacks 1 closing ')'")
    assert not (tmp_path / "run" / "metrics.jsonl").exists()
    failed, _, err = train(flag, "--on-error", "skip")
    assert not failed and f"{bad}:22: left out" in err and "left out of training: 2" in err


def test_an_empty_file_stops_training(train, tmp_path):
    (tmp_path / "data.amr").write_text("")
    assert "data.amr: there is no example" in train().err


def test_early_stopping_keeps_the_best_model(train, tmp_path):
    (tmp_path / "dev.amr").write_text("# ::snt qqq qqq qqq\n(r / rain-01)")
    flags = corpus.flags(
        data={"dev": tmp_path / "dev.amr"},
        train={
            "steps": 2_000,
            "eval_every": 5,
            "patience": 2,
            "keep_checkpoints": 1,
            "checkpoint_every": 5,
        },
    )
    err = train(*flags).err
    dev = {
        line["step"]: line["dev_loss"] for line in metrics(tmp_path / "run") if "dev_loss" in line
    }
    best = min(dev, key=dev.get)
    assert max(dev) == best + 10 < 2_000
    assert "Stopped early" in err and f"at step {best}," in err
    assert WorkFolder(tmp_path / "run").steps() == [best, best + 10]


@pytest.mark.parametrize(
    ("every", "cause"), [(4, "the loss is nan"), (1, "not finite after step 1")]
)
def test_a_loss_that_is_not_finite_stops_the_run_before_it_is_saved(every, cause, train, tmp_path):
    failed, _, err = train(
        "--config.optimiser.learning_rate=1e30", f"--config.train.checkpoint_every={every}"
    )
    assert failed and cause in err
    assert not list((tmp_path / "run" / "checkpoints").iterdir())


def test_running_out_of_memory_names_the_settings(train, monkeypatch):
    def beyond_any_memory(*_):
        return jax.jit(lambda: jax.numpy.ones((2**24, 2**24)))().block_until_ready()

    monkeypatch.setattr("amrjax.training.loop.global_batch", beyond_any_memory)
    failed, _, err = train()
    assert failed and "out of memory" in err and "train.accumulation" in err


@pytest.mark.parametrize(
    "variant", ["dual2seq_dep", "dual2seq_srl", "dual2seq_self", "dual_transformer"]
)
def test_each_kind_of_graph_trains_and_translates(variant, train, run, tmp_path):
    prefix = corpus.write_parallel(tmp_path)
    assert not train(preset=f"translation_small:{variant}", data=prefix).failed
    suffix = {"dep": "dep.conllu", "srl": "srl.conllu", "transformer": "amr"}.get(
        variant.split("_")[1]
    )
    graphs = ["--graphs", f"{prefix}.{suffix}"] if suffix else []
    failed, out, _ = run(
        "translate", "--model", tmp_path / "run", "--input", f"{prefix}.en", *graphs
    )
    assert not failed and out.count("\n") == 6


@pytest.mark.parametrize("variant", ["grn", "lstm"])
def test_the_recurrent_baselines_learn_to_generate(variant, train, run, tmp_path):
    flags = [*corpus.BY_HEART, "--config.loss.label_smoothing=0"]
    assert not train(*flags, preset=f"recurrent_to_text_small:{variant}").failed
    assert metrics(tmp_path / "run")[-1]["dev_loss"] < 1  # It starts near 6.
    out = run("generate", "--model", tmp_path / "run", stdin=corpus.PENMAN).out
    # A model that ignored the graph would get one right at most.
    assert sum(x == y for x, y in zip(out.splitlines(), corpus.ENGLISH, strict=True)) >= 3
