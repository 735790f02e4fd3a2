"""A stored run keeps its config. A flag that contradicts it is refused, and a file is overruled."""

import dataclasses
import shutil

import pytest

import amrjax
from amrjax.config import presets
from amrjax.config.overrides import resolve
from amrjax.storage.config_file import write_config
from amrjax.storage.fine_tuning import starting_settings
from amrjax.storage.manifest import read_model_info
from amrjax.storage.work_folder import WorkFolder
from amrjax.workflows.sweep import Sweep
from amrjax.workflows.train import warn_of_stored_values

PRESET = "backparsing_small"


@pytest.fixture
def begin(tmp_path, monkeypatch):
    """Begins a run, and then changes the preset's width and its learning rate."""
    folder = shutil.copytree(presets.PRESETS, tmp_path / "presets")
    monkeypatch.setattr(presets, "PRESETS", folder)

    def begin(config):
        work = WorkFolder(tmp_path / "run")
        (work.checkpoints / "5").mkdir(parents=True)
        write_config(work.path, config.settings)
        change = "config.model.width, config.optimiser.learning_rate = 256, 0.5"
        path = folder / f"{PRESET}.py"
        path.write_text(path.read_text().replace("return config", f"{change}\n    return config"))
        return work

    return begin


def with_dropout(rate):
    config = amrjax.preset(PRESET)
    config.model.dropout = rate
    return config


@pytest.mark.parametrize(
    "command",
    [
        lambda: resolve(PRESET),
        lambda: resolve(f"{PRESET}:baseline", ["--config.train.steps=77"]),
        lambda: resolve(presets.PRESETS / f"{PRESET}.py"),
        lambda: resolve("demo"),
        lambda: resolve(with_dropout(0.45)),
        lambda: resolve(PRESET, ["--config.model.feedback=paper", "--config.model.coverage=True"]),
        lambda: resolve("t5_small", ["--config.model.width=64"]),  # An earlier release took this.
    ],
)
def test_the_same_command_means_the_same_run_after_its_preset_changes(begin, command):
    work = begin(first := command())
    assert resolve(PRESET).settings.model.width == 256
    assert work.settings_for(command()) == first.settings


@pytest.mark.parametrize("flag", ["model.width=256", "model.copy=False", "model.feedback=paper"])
def test_a_flag_that_contradicts_the_run_is_refused(begin, flag):
    work = begin(resolve(PRESET))
    with pytest.raises(amrjax.InputError, match=f"{flag.partition('=')[0]} was"):
        work.settings_for(resolve(PRESET, [f"--config.{flag}"]))


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        (lambda: resolve(with_dropout(0.5)), "model.dropout=0.45"),
        (lambda: resolve(PRESET), "model.dropout=0.45"),
        (lambda: resolve(f"{PRESET}:baseline"), "model.node_prediction=True"),
    ],
)
def test_any_other_difference_is_overruled_with_a_warning(begin, command, kept, caplog):
    work = begin(first := resolve(with_dropout(0.45)))
    settings = work.settings_for(config := command())
    assert settings == first.settings
    warn_of_stored_values(config, settings)
    assert kept in caplog.text


def test_the_keys_that_may_change_come_from_the_given_config(begin, caplog):
    work, config = begin(first := resolve(PRESET)), amrjax.preset(PRESET)
    config.train.log_every = 7
    settings = work.settings_for(given := resolve(config, ["--config.train.steps=256"]))
    train = dataclasses.replace(first.settings.train, steps=256, log_every=7)
    assert settings == dataclasses.replace(first.settings, train=train)
    warn_of_stored_values(given, settings)
    assert caplog.text.endswith("keeps model.width=128, optimiser.learning_rate=0.003\n")


def test_fine_tuning_takes_the_models_shape_and_resumes_with_it(begin, generator):
    config = resolve("demo", [f"--config.train.init_from={generator}"])
    stored, settings = read_model_info(generator).settings.model, starting_settings(config)
    assert (settings.model.width, settings.model.dropout) == (stored.width, 0) != (64, 0)
    work = begin(config.keeping(settings, lambda key: True))
    assert work.settings_for(config) == settings


def test_a_model_of_another_task_cannot_be_fine_tuned():
    with pytest.raises(amrjax.InputError, match="for parsing, not for generation"):
        starting_settings(resolve("t5_open", ["--config.train.init_from=builtin://parser"]))


def test_a_sweep_does_not_mix_two_versions_of_a_preset(begin, tmp_path, monkeypatch):
    path = tmp_path / "sweep.toml"
    rows = '[{ name = "A", variant = "baseline", seeds = [0, 1] }]'
    path.write_text(f'title = "Mine"\nconfig = "{PRESET}"\nrows = {rows}\n')
    first = Sweep(str(path), tmp_path, None, []).runs[0]
    begin(first.config).path.rename(tmp_path / first.name)
    with pytest.raises(amrjax.AmrjaxError, match="config has changed") as refusal:
        Sweep(str(path), tmp_path, None, []).run()

    flags, trained = str(refusal.value).partition("by adding ")[2].split(), []
    monkeypatch.setattr(Sweep, "_train_and_score", lambda _, run: trained.append(run))
    Sweep(str(path), tmp_path, None, flags).run()
    assert [run.config.settings.model for run in trained] == [first.config.settings.model] * 2
