import json
import os
import shlex
import shutil

import filelock
import pytest

from amrjax.config.sweeps import SWEEPS, read_sweep
from tests import corpus

SWEEP = """title = "Mine"
config = "translation_small"
rows = [
    { name = "Plain", variant = "seq2seq", seeds = [0, 1] },
    { name = "Wild", variant = "seq2seq", keys = { optimiser.learning_rate = 1e30 } },
]
"""


@pytest.fixture
def command(tmp_path):
    (tmp_path / "a.TOML").write_text(SWEEP, "utf-8-sig", newline="\r\n")
    data = corpus.flags(
        data=dict.fromkeys(["train", "dev", "test"], corpus.write_parallel(tmp_path)),
        train={"select_by": "loss"},
    )
    tiny = corpus.in_effect("translation_small:seq2seq", corpus.TINY)
    folder = tmp_path / "it's $HOME"
    return ["sweep", "--sweep", tmp_path / "a.TOML", "--workdir", folder, *tiny, *data]


@pytest.mark.parametrize("name", sorted(path.stem for path in SWEEPS.glob("*.toml")))
def test_each_run_of_a_built_in_sweep_is_different_and_the_manual_names_it(name):
    small = ["backparsing_small", "t5_small"] if name.startswith("bai") else ["translation_small"]
    for config in (None, *small):
        jobs = read_sweep(name).runs(config, ["--config.data.train=x"])
        assert (
            len({job.name for job in jobs})
            == len({job.config.settings for job in jobs})
            == len(jobs)
        )
    assert f"`{name}`" in (SWEEPS.parents[1] / "docs" / "evaluation.md").read_text("utf-8")


def test_a_sweep_goes_past_busy_and_failed_runs_and_skips_finished_ones(command, run, tmp_path):
    (folder := command[4]).mkdir()
    with filelock.FileLock(folder / ".seq2seq-seed0.lock"):
        failed, out, err = run(*command)
    assert failed and "another job" in err and "seed0 failed" in err and "| Plain " in out
    assert not run(*command, "--index=0").failed
    shutil.copytree(folder, tmp_path / "scores", ignore=lambda _, names: {"model", "checkpoints"})
    for place in (folder, tmp_path / "scores"):
        assert run(*command, "--index=1", "--workdir", place) == (False, "", "")
        assert run(*command, "--index=1", "--workdir", place, "--config.search.beam=3").failed
    (plain,) = json.loads(run(*command, "--table", "--json").out)["systems"]
    stored = [json.loads((folder / f"seq2seq-seed{n}/test.json").read_text()) for n in (0, 1)]
    assert plain["chrf"]["runs"] == [x["chrf"] for x in stored]
    assert "no run has finished" in run(*command, "--table", "--config.train.steps=9").err
    found = json.loads(run("analyse", *sorted(folder.glob("seq2seq-seed*")), "--json").out)
    assert [(x["name"], x["chrf"]) for x in found["systems"]] == [("seq2seq", plain["chrf"])]
    (tmp_path / "data.de").write_text(corpus.lines(corpus.ENGLISH), "utf-8")
    assert "no run has finished" in run(*command, "--table", "--workdir", tmp_path / "scores").err


def test_slurm_gets_an_array_whose_tasks_repeat_the_command(command, run, tmp_path, monkeypatch):
    (tmp_path / "sbatch").write_text(f"#!/bin/sh\nprintf '%s\\n' \"$@\" > {tmp_path}/asked\n")
    (tmp_path / "sbatch").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert not run(*command, "--slurm=--gpus=1 --comment='a b'").failed
    asked = (tmp_path / "asked").read_text().splitlines()
    assert {"--array=0,1,2", "--gpus=1", "--comment=a b"} <= set(asked)
    task = shlex.split(asked[-1].removeprefix("--wrap="))
    assert {f"--workdir={command[4]}", *command[5:], "--index=$SLURM_ARRAY_TASK_ID"} <= set(task)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"translation_small"', "small", "a.TOML:2:"),
        ("translation_small", "translation_small:seq2seq", "names a variant"),
        ("optimiser.learning_rate = 1e30", "search.beam = 5", "Plain and Wild come to the same"),
        ("seeds", "seed", "rows.0.seed"),
        ("Wild", "Plain", "one name"),
        ("optimiser.learning_rate = 1e30", "seed = 5", "rows' `seeds`"),
        ("learning_rate", "learning_rte", "did you mean optimiser.learning_rate"),
    ],
)
def test_a_mistake_in_the_file_stops_all_runs(old, new, message, command, run):
    command[2].write_text(SWEEP.replace(old, new))
    failed, _, err = run(*command)
    assert failed and message in err and not command[4].exists()
