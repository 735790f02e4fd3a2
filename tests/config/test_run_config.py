"""A run keeps the values of the preset that it began under, but not against its user's wishes."""

import shutil

import pytest

import amrjax
from amrjax.config import presets
from amrjax.config.overrides import resolve
from amrjax.storage.config_file import write_config, write_preset
from amrjax.storage.work_folder import WorkFolder
from amrjax.workflows.sweep import Sweep

PRESET = "backparsing_small"


@pytest.fixture
def begin(tmp_path, monkeypatch):
    """Begins a run, and then changes the preset's width and its number of steps."""
    folder = shutil.copytree(presets.PRESETS, tmp_path / "presets")
    monkeypatch.setattr(presets, "PRESETS", folder)

    def begin(config):
        work = WorkFolder(tmp_path / "run")
        (work.checkpoints / "5").mkdir(parents=True)
        write_config(work.path, config.settings)
        write_preset(work.path, config.preset)
        path, change = folder / f"{PRESET}.py", "config.model.width = config.train.steps = 256"
        path.write_text(path.read_text().replace("return config", f"{change}\n    return config"))
        return work

    return begin


def resumed(work, config):
    settings = work.settings_for(config)
    work.check_resumable(settings)
    return settings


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
    ],
)
def test_the_same_command_means_the_same_run_after_its_preset_changes(begin, command):
    work = begin(first := command())
    assert resolve(PRESET).settings.model.width == 256
    assert resumed(work, command()) == first.settings


@pytest.mark.parametrize(
    ("command", "key"),
    [
        (lambda: resolve(with_dropout(0.45), ["--config.model.width=256"]), "model.width"),
        (lambda: resolve(with_dropout(0.5)), "model.dropout"),
        (lambda: resolve(PRESET), "model.dropout"),
        (lambda: resolve(f"{PRESET}:baseline"), "model.node_prediction"),
    ],
)
def test_what_the_user_changed_is_still_refused(begin, command, key):
    work = begin(resolve(with_dropout(0.45)))
    with pytest.raises(amrjax.InputError, match=f"{key} was"):
        resumed(work, command())


def test_a_flag_can_still_extend_the_run_and_the_kept_keys_are_named(begin, caplog):
    work = begin(first := resolve(PRESET))
    settings = resumed(work, config := resolve(PRESET, ["--config.train.steps=256"]))
    assert (settings.train.steps, settings.model) == (256, first.settings.model)
    config.warn_of_kept_keys(settings)
    assert caplog.text.endswith(f"it keeps model.width={first.settings.model.width}\n")


@pytest.mark.parametrize(("key", "value"), [("copy", False), ("feedback", "paper")])
def test_a_users_change_is_refused_even_if_an_old_release_had_the_value(begin, key, value):
    config = amrjax.preset(PRESET)
    config.model[key] = value
    work = begin(resolve(config))
    with pytest.raises(amrjax.InputError, match=f"model.{key} was"):
        resumed(work, resolve(PRESET))


def test_a_run_that_fine_tunes_an_older_model_resumes_with_that_architecture(begin, tmp_path):
    begin(first := resolve(PRESET))
    settings = (config := resolve(PRESET)).continuing(first.settings, first.preset, "model.")
    assert settings.model == first.settings.model != config.settings.model
    assert config.continuing(settings, config.preset_to_record(settings)) == settings


def test_a_sweep_does_not_mix_two_versions_of_a_preset(begin, tmp_path, monkeypatch):
    path = tmp_path / "sweep.toml"
    rows = '[{ name = "A", variant = "baseline", seeds = [0, 1] }]'
    path.write_text(f'title = "Mine"\nconfig = "{PRESET}"\nrows = {rows}\n')
    first = Sweep(str(path), tmp_path, None, []).runs[0]
    begin(first.config).path.rename(tmp_path / first.name)
    with pytest.raises(amrjax.AmrjaxError, match="preset has changed") as refusal:
        Sweep(str(path), tmp_path, None, []).run()

    flags, trained = str(refusal.value).partition("by adding ")[2].split(), []
    monkeypatch.setattr(Sweep, "_train_and_score", lambda _, run: trained.append(run))
    Sweep(str(path), tmp_path, None, flags).run()
    assert [run.config.settings.model for run in trained] == [first.config.settings.model] * 2
