"""The commands and Python of the README and the tutorial, run on tiny models."""

import re
import shlex
import shutil
from pathlib import Path

import amrjax
from amrjax import api
from amrjax.config.values import flatten, to_values
from tests import corpus, tiny_t5
from tests.jobs import QUICK

README = (Path(__file__).parents[1] / "README.md").read_text("utf-8")


def test_the_examples_run(run, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    corpus.write_parallel(tmp_path, "pairs")
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", README, re.DOTALL | re.MULTILINE)
    (sample,) = (text for language, text in blocks if not language)
    Path("graphs.amr").write_text(f"{sample}\n" * 2, "utf-8")
    commands = [
        shlex.split(line)[1:] for line in re.findall(r"^amrjax \w+ .*", README, re.MULTILINE)
    ]
    names = {"check", "train", "evaluate", "generate", "report", "translate"}
    assert {words[0] for words in commands} == names
    tiny = corpus.TINY + QUICK
    offline = corpus.flags(
        data={"train": "graphs.amr"}, model={"pretrained": tiny_t5.write(tmp_path / "t5")}
    )
    for words in commands:
        flags = tiny * (words[0] == "train") + offline * ("t5_small" in words)
        failed, out, err = run(*words, *flags)
        assert not failed, err
        assert words[0] not in ("generate", "translate") or out.count("\n") == 6
    (program,) = (text for language, text in blocks if language == "python")
    exec(program)
    sentences, dropped = capsys.readouterr().out.splitlines()
    assert sentences.startswith("[") and program.endswith(f"  # {dropped}\n")


def test_the_tutorial_runs(generator, run, tmp_path, monkeypatch):
    """A stored model stands in for the demo's, which takes minutes to train."""
    tutorial = (Path(__file__).parents[1] / "docs" / "tutorial.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    shutil.copytree(generator, "runs/demo")
    flags = corpus.TINY + QUICK

    def train_briefly(config, workdir):
        config.update_from_flattened_dict(flatten(to_values(corpus.settings_of(config, flags))))
        return api.train(config, workdir)

    monkeypatch.setattr(amrjax, "train", train_briefly)
    for name, language, code in re.findall(
        r"(?:`(\S+)`:\n\n)?^```(\w*)\n(.*?)^```", tutorial, re.S | re.M
    ):
        if not language:
            Path(name).write_text(code, "utf-8")
        elif language == "python":
            exec(code, {})
        elif language == "sh" and (words := shlex.split(code)[1:]) != ["demo"]:
            failed, _, err = run(*words, *flags * (words[0] == "train"))
            assert not failed, err
    assert Path("runs/mine/finished.json").exists() and Path("runs/from-python/model").is_dir()
