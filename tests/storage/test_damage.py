"""Model folders and work folders that have been damaged."""

import dataclasses
import shutil

import jax
import pytest

import amrjax
from amrjax.model import Model
from amrjax.storage.model_folder import load_model
from tests import corpus
from tests.released import runs


@pytest.fixture
def work(finished_run, tmp_path):
    shutil.copytree(finished_run, tmp_path / "run")
    return tmp_path / "run"


def train(run, work):
    sections = "data features model loss batch optimiser train search score".split()
    flags = runs.stored_flags(work, *sections)
    return run("train", "--config=backparsing_small", "--workdir", work, *flags)


def overwrite(path, start, filler):
    content = bytearray(path.read_bytes())
    content[start : start + len(filler)] = filler
    path.write_bytes(content)


def test_changed_weights_fail_their_checksum(generator, run, tmp_path):
    assert not run("export", "--model", generator, "--output", tmp_path / "new").failed
    overwrite(tmp_path / "new" / "weights.safetensors", -8, bytes(4))
    failed, out, err = run("generate", "--model", tmp_path / "new", stdin=corpus.GRAPHS[0])
    assert failed and not out and "weights.safetensors: the weights are damaged" in err


def test_old_weights_have_no_checksum_but_must_be_finite(generator, tmp_path):
    shutil.copytree(generator / "model", tmp_path / "old")
    overwrite(tmp_path / "old" / "weights.safetensors", -8, b"\xff" * 4)
    with pytest.raises(amrjax.InputError, match="not finite"):
        amrjax.load(tmp_path / "old")


def test_scores_that_are_not_finite_are_an_error(generator):
    stored = load_model(generator)
    model = Model(dataclasses.replace(stored, trained=jax.tree.map(lambda x: x / 0, stored.params)))
    with pytest.raises(amrjax.AmrjaxError, match="scores are not finite"):
        model.generate(corpus.GRAPHS)


@pytest.mark.parametrize("is_gone", [True, False])
def test_training_writes_a_lost_model_again_from_its_checkpoint(is_gone, work, run):
    before = load_model(work)
    if is_gone:
        shutil.rmtree(work / "model")
    else:
        (work / "model" / "weights.safetensors").write_bytes(b"cut")
    failed, _, err = train(run, work)
    assert not failed and f"written again from checkpoint {before.step}" in err
    after = load_model(work)
    assert (after.step, after.dev_score) == (before.step, before.dev_score)
    assert jax.tree.all(jax.tree.map(lambda a, b: (a == b).all(), after.params, before.params))


def test_a_lost_model_without_checkpoints_is_an_error(work, run):
    shutil.rmtree(work / "checkpoints")
    (work / "model" / "weights.safetensors").unlink()
    assert "no checkpoint to write it from" in train(run, work).err


def test_an_empty_record_of_the_finish_is_written_again(work, run):
    for name in ("finished.json", "data.json"):
        (work / name).write_bytes(b"")
    assert not train(run, work).failed
    assert "The run has finished" in train(run, work).err
