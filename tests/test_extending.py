"""The code of `docs/extending.md`, run as a user would run it, but for a few steps."""

import json
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import amrjax
from amrjax.config.extensions import EXTENSIONS
from tests import corpus

PAGE = (Path(__file__).parents[1] / "docs" / "extending.md").read_text("utf-8")
SCRIPT, DATASET = re.findall(r"^```python\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)


@pytest.fixture(autouse=True)
def _in_a_new_folder_with_a_tiny_demo(tmp_path, monkeypatch):
    def tiny(name, preset=amrjax.preset):
        config = preset(name)
        if name == "demo":
            config.model.update(width=16, layers=1, feed_forward=16, copy=False)
            config.model.update(node_feedback=False, edge_prediction=False, edge_feedback=False)
            config.train.update(steps=2, log_every=1, select_by="loss")
            config.search.update(require_names=False, length_margin=2, beam=1)
            config.data.dataset = "six"
        return config

    (tmp_path / "six.amr").write_text(corpus.PENMAN, "utf-8")
    (tmp_path / "my_research.py").write_text(SCRIPT, "utf-8")
    paths = dict.fromkeys(["train", "dev"], tmp_path / "six.amr")
    amrjax.register_dataset("six")(lambda folder: paths)
    monkeypatch.setattr(amrjax, "preset", tiny)
    monkeypatch.chdir(tmp_path)
    yield
    EXTENSIONS.clear()


def forget(*names):
    for name in names:
        del EXTENSIONS[name]


def test_an_encoder_and_a_loss_train_load_again_and_are_missed_by_name(capsys, run):
    runpy.run_path("my_research.py", run_name="__main__")
    printed = capsys.readouterr().out
    line = json.loads(Path("runs/gcn/metrics.jsonl").read_text().splitlines()[0])
    assert line["overattention_loss"] > 0
    stored = json.loads(Path("runs/gcn/model/config.json").read_text())["extensions"]
    assert stored == {"gcn": {"rounds": 2}, "overattention": {"limit": 1.0, "weight": 0.1}}

    forget("overattention")
    graph = "(s / sing-01 :ARG0 (f / fox))"
    assert f"{amrjax.load('runs/gcn').generate([graph])}\n" == printed
    config = amrjax.preset("demo")
    config.model.graph_encoder, config.extensions.gcn.rounds = "gcn", 2
    with pytest.raises(amrjax.InputError, match="needs the extension 'overattention'"):
        amrjax.train(config, "runs/gcn")

    forget("gcn")
    with pytest.raises(amrjax.InputError, match="encoder 'gcn' is not registered"):
        amrjax.load("runs/gcn")
    assert "--import" in run("generate", "--model", "runs/gcn", stdin=graph).err
    assert not run("--import", "my_research.py", "generate", "--model=runs/gcn", stdin=graph).failed


def test_the_commands_run_and_a_flag_sets_an_extensions_key(run):
    train, evaluate = (shlex.split(x) for x in re.findall(r"^amrjax (.*)", PAGE, re.MULTILINE))
    assert "rounds='many'" in run(*train, "--config.extensions.gcn.rounds=many").err
    assert not run(*train).failed
    assert "the run keeps extensions.gcn.rounds=4" in run(*train[:-1]).err
    assert "rounds was 4 and is now 2" in run(*train, "--config.extensions.gcn.rounds=2").err
    forget("gcn", "overattention")
    assert "BLEU" in run(*evaluate).out


def test_a_launch_script_imports_a_file_that_imports_its_neighbour():
    Path("project").mkdir()
    Path("project/neighbour.py").write_text("SIZES = {}")
    Path("project/mine.py").write_text("import neighbour\nneighbour.SIZES['rounds']")
    script = Path(__file__).parents[1] / "launch" / "evaluate.py"
    command = [sys.executable, script, "--model=none", "--import", "project/mine.py"]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.stderr == "project/mine.py:2: KeyError: 'rounds'\n"


def test_a_dataset_is_trained_on_and_evaluated(capsys, run):
    exec(DATASET, {})
    assert 0 <= float(capsys.readouterr().out) <= 100
    assert amrjax.evaluate("runs/animals", "train")["examples"] == 15
    assert not run("export", "--model=runs/animals", "--output=shared").failed
    with pytest.raises(amrjax.AmrjaxError, match="exported without its data"):
        amrjax.evaluate("shared", "dev")
    assert amrjax.evaluate("shared", "dev", overrides={"data.dev": "six.amr"})["examples"] == 6
    forget("animals")
    with pytest.raises(amrjax.AmrjaxError, match="dataset 'animals' is not registered"):
        amrjax.evaluate("runs/animals", "dev")


@pytest.mark.parametrize("name", ["transformer", "node", "My Encoder", "six"])
def test_a_name_that_is_taken_or_malformed_is_refused(name):
    with pytest.raises(amrjax.AmrjaxError, match=name):
        amrjax.register_encoder(name)(object)
