"""Adapters on a tiny random T5: their arithmetic, their folders and their backbone."""

import dataclasses
import json
import os
import re
import shutil

import jax
import numpy as np
import pytest
import safetensors.numpy

import amrjax
from amrjax.backbones.networks import build_network
from amrjax.config.overrides import resolve
from amrjax.features.batch import collate
from amrjax.storage.model_folder import load_model
from amrjax.storage.trained_model import frozen_weights
from amrjax.training.step import Trainer
from amrjax.workflows import train as workflow
from tests import corpus, tiny_t5

FLAGS = corpus.TINY + corpus.flags(
    model={"adapter_rank": 2},
    optimiser={"schedule": "constant", "warmup_steps": 0},
    train={"select_by": "loss", "checkpoint_every": 2, "keep_checkpoints": 2},
)


def train(work, folder, *flags):
    paths = corpus.flags(
        data=dict.fromkeys(["train", "dev"], folder / "a.amr"), model={"pretrained": folder / "t5"}
    )
    flags = corpus.in_effect("t5_small:plain", [*FLAGS, *paths, *flags])
    workflow.train(resolve("t5_small:plain", flags), str(work))
    return [json.loads(line) for line in (work / "metrics.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A folder with the backbone in `t5`, and a run of four steps in `run`."""
    folder = tmp_path_factory.mktemp("adapter")
    (folder / "a.amr").write_text(corpus.PENMAN, "utf-8")
    tiny_t5.write(folder / "t5", flan=True)
    train(folder / "run", folder)
    return folder


def scores(path):
    return amrjax.load(path).score(corpus.GRAPHS, corpus.ENGLISH)


def test_only_adapters_are_trained_and_stored_and_merging_changes_no_score(folder):
    model = load_model(folder / "run")
    stored = safetensors.numpy.load_file(folder / "run/model/weights.safetensors")
    assert {name.split("/")[-1] for name in stored} == {"adapter_down", "adapter_up"}
    assert all(x.any() for x in stored.values())
    assert json.loads((folder / "run/model/manifest.json").read_text())["format"] == 4
    tokens = sum(len(model.featuriser.with_target(x)["target"]) for x in corpus.examples())
    # Training measured this loss with the adapters beside their kernels.
    assert -sum(scores(folder / "run")) / tokens == pytest.approx(model.dev_score, rel=1e-4)


def test_no_gradient_or_optimiser_state_is_made_for_a_frozen_weight(folder):
    model = load_model(folder / "run")
    network, frozen = build_network(model.settings, model.vocabulary), frozen_weights(model)
    trainer = Trainer(network, model.settings, frozen=frozen)
    moments = sum(x.size for x in jax.tree.leaves(trainer.layout.optimiser) if x.ndim)
    assert moments == 2 * sum(x.size for x in jax.tree.leaves(model.trained))
    batch = collate([model.featuriser.supervised(x) for x in corpus.examples()])
    program = trainer.update_with_seed.lower(
        trainer.layout, batch, 1, 0, trainer.schedule
    ).as_text()
    products = set(re.findall(r"dot_general.*-> tensor<(\S+)xf32>", program))
    assert f"{tiny_t5.WIDTH}x2" in products and f"{tiny_t5.WIDTH}x{tiny_t5.HIDDEN}" not in products


def test_a_run_resumes_exactly_and_another_starts_from_its_adapter(folder, tmp_path):
    work = shutil.copytree(folder / "run", tmp_path / "run")
    shutil.rmtree(work / "checkpoints" / "4")
    (work / "finished.json").unlink()
    loss = load_model(folder / "run").dev_score
    assert train(work, folder)[-1]["dev_loss"] == loss
    tuned = train(
        tmp_path / "tuned",
        folder,
        f"--config.train.init_from={work}",
        "--config.optimiser.learning_rate=1e-9",
    )
    assert tuned[-1]["dev_loss"] == pytest.approx(loss, rel=1e-4)


def test_other_weights_are_refused_by_name_and_a_copy_is_accepted(folder, tmp_path, monkeypatch):
    expected, copy = scores(folder / "run"), shutil.copytree(folder / "t5", tmp_path / "copy")
    weights = safetensors.numpy.load_file(copy / "model.safetensors")
    safetensors.numpy.save_file(weights, copy / "model.safetensors", {"saved": "again"})
    monkeypatch.setenv("AMRJAX_BACKBONE", f"{tmp_path}{os.pathsep}{copy}")
    assert scores(folder / "run") == expected
    weights["shared.weight"][9, 0] += 1
    safetensors.numpy.save_file(weights, copy / "model.safetensors")
    with pytest.raises(
        amrjax.InputError, match=r"copy: .*t5 that it was trained on.*other weights"
    ):
        amrjax.load(folder / "run")


def test_an_export_and_an_average_stand_alone(folder, run, tmp_path, monkeypatch):
    expected = scores(folder / "run")
    for command, *flags in (["export"], ["average", "--last=1"]):
        assert not run(
            command, "--model", folder / "run", "--output", tmp_path / command, *flags
        ).failed
    monkeypatch.setenv("AMRJAX_BACKBONE", str(tmp_path))
    with pytest.raises(amrjax.InputError, match="add it to AMRJAX_BACKBONE"):
        amrjax.load(folder / "run")
    for name in ("export", "average"):
        assert scores(tmp_path / name) == pytest.approx(expected, rel=1e-5)
    for path in (tmp_path / "export").iterdir():
        assert folder.name.encode() not in path.read_bytes()


def test_an_adapter_is_exported_alone_in_half_precision_with_new_settings(
    folder, run, tmp_path, monkeypatch
):
    monkeypatch.setenv("AMRJAX_BACKBONE", str(folder / "t5"))
    command = ("export", "--model", folder / "run", "--keep-adapter", "--output", tmp_path / "a")
    assert "but not model.width" in run(*command, "--config.model.width=8").err
    assert not run(*command, "--config.search.alpha=0.5").failed
    before, after = (
        safetensors.numpy.load_file(x / "weights.safetensors")
        for x in (folder / "run" / "model", tmp_path / "a")
    )
    assert before.keys() == after.keys() and {str(x.dtype) for x in after.values()} == {"float16"}
    assert load_model(tmp_path / "a").settings.search.alpha == 0.5
    assert scores(tmp_path / "a") == pytest.approx(scores(folder / "run"), rel=0.01)


def test_merging_adapters_in_the_step_as_an_accelerator_does_trains_the_same(
    folder, tmp_path, monkeypatch
):
    monkeypatch.setattr("amrjax.training.start.Trainer", Trainer)  # Not the one that tests share.
    monkeypatch.setattr("amrjax.training.step.merges_adapters", lambda _: True)
    loss = train(tmp_path / "run", folder)[-1]["dev_loss"]
    assert loss == pytest.approx(load_model(folder / "run").dev_score, rel=1e-3)


def test_the_last_model_can_be_kept_though_it_is_worse(folder, tmp_path):
    start = f"--config.train.init_from={folder / 'run'}"
    flags = ("--config.optimiser.learning_rate=30", "--config.train.select_by=last")
    first, *_, last = train(tmp_path / "run", folder, start, *flags)
    assert (
        last["dev_loss"] > first["dev_loss"] and load_model(tmp_path / "run").step == last["step"]
    )


def test_fine_tuning_can_change_the_compact_layout_to_the_annotated(folder, tmp_path):
    train(tmp_path / "old", folder, "--config.model.layout=compact")
    flags = (f"--config.train.init_from={tmp_path / 'old'}", "--config.model.layout=annotated")
    rate = ("--config.optimiser.learning_rate=1e-12", "--config.train.select_by=last")
    train(tmp_path / "new", folder, *flags, *rate)
    old, new = (load_model(tmp_path / name) for name in ("old", "new"))
    kept, table = old.trained["symbols"]["table"], new.trained["symbols"]["table"]
    assert len(table) == len(new.vocabulary.symbols) > len(kept) and new.vocabulary.frames
    np.testing.assert_allclose(table[: len(kept)], kept, atol=1e-6)
    assert amrjax.load(tmp_path / "new").generate([corpus.GRAPHS[0]], tense="past")[0].score < 0


def test_an_adapter_in_eight_bits_scores_almost_the_same(folder, run, tmp_path, monkeypatch):
    monkeypatch.setenv("AMRJAX_BACKBONE", str(folder / "t5"))
    command = ("export", "--model", folder / "run", "--int8", "--output", tmp_path / "a")
    assert (
        "needs --keep-adapter" in run(*command).err and not run(*command, "--keep-adapter").failed
    )
    stored = safetensors.numpy.load_file(tmp_path / "a" / "weights.safetensors")
    assert {str(x.dtype) for name, x in stored.items() if ":" not in name} == {"int8"}
    assert scores(tmp_path / "a") == pytest.approx(scores(folder / "run"), rel=1e-2)


def test_rounded_weights_come_from_the_cache_and_a_damaged_entry_is_made_again(
    folder, tmp_path, monkeypatch
):
    monkeypatch.setenv("AMRJAX_CACHE", str(tmp_path))

    def rounded():
        model = load_model(folder / "run")
        return model.params_for_search(dataclasses.replace(model.settings.search, int8=True))

    model = load_model(folder / "run")
    expected = model.network.for_steps(model.params, int8=True)
    assert "int8" in {
        str(x.dtype) for x in jax.tree.leaves(expected["step_kernels"]["graph_encoder"])
    }
    assert jax.tree.all(jax.tree.map(np.array_equal, rounded(), expected))
    (damaged,) = tmp_path.glob("weights/*/0.npy")
    damaged.unlink()
    damaged.write_bytes(b"damaged")
    assert jax.tree.all(jax.tree.map(np.array_equal, rounded(), expected))
    monkeypatch.delattr(type(model), "_merged")
    cached = dataclasses.replace(model).params_for_search(
        dataclasses.replace(model.settings.search, int8=True)
    )
    assert jax.tree.all(jax.tree.map(np.array_equal, cached, expected))
