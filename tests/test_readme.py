"""The commands and Python of the README and the guides. What they train is tiny."""

import re
import shlex
import shutil
from pathlib import Path

import amrjax
from amrjax import api
from amrjax.config.values import flatten, to_values
from tests import corpus
from tests.jobs import QUICK

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    text = (ROOT / page).read_text("utf-8")
    found = re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    return [code for own, code in found if own == language]


def tiny_flags(command, flags):
    """Flags that make the run of a `train` command tiny."""
    if command != "train":
        return []
    config = flags[flags.index("--config") + 1]
    return corpus.in_effect(config, [*corpus.TINY, *QUICK])


def test_the_readme_runs_with_the_built_in_models(run, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "docs", "docs")
    corpus.write_parallel(tmp_path, "pairs")
    outputs = {}
    for line in re.findall(r"^amrjax (.*)", "".join(blocks("README.md", "sh")), re.MULTILINE):
        command, _, file = line.partition(" > ")
        name, *flags = shlex.split(command)
        failed, outputs[name], err = run(name, *flags, *tiny_flags(name, flags))
        assert not failed, err
        Path(file or "output").write_text(outputs[name], "utf-8")
    assert re.fullmatch(r".*(not|n't) sell 37 sheep.*\n.*\nAmara .*Tromsø.*\n", outputs["generate"])
    assert ":quant 37" in outputs["parse"] and '"Tromsø"' in outputs["parse"]
    assert re.search(r"\nAmara .*(not|n't) .*Tromsø.*\n$", outputs["rewrite"])
    assert outputs["translate"].count("\n") == 6
    exec(program := "".join(blocks("README.md", "python")), {})
    *rows, affirmed, faults = capsys.readouterr().out.splitlines()
    assert rows == blocks("README.md", "text")[0].splitlines()
    assert re.fullmatch(r"((?!not|n't).)*37 sheep.*Amara.*", affirmed)
    assert program.endswith(f"  # {faults}\n") and "Tromsø" in Path("parses.html").read_text(
        "utf-8"
    )


def test_the_recipes_run(capsys):
    def printed(program):
        exec(program, {})
        return capsys.readouterr().out

    events, differences, sentences = map(printed, blocks("docs/recipes.md", "python"))
    assert re.search(r"1\.1 +bought +agent +Amara", events) and not re.search(
        r"\d +(sell|visit) ", events
    )
    assert differences.startswith("number: the first has ':quant 37', and the second ':quant 73'")
    assert re.search(r"Zanele Dube.* (12|twelve) .*Ivo.* 340 ", sentences)


def test_the_programs_of_the_rewriting_page_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("sentences.txt").write_text(*blocks("docs/rewriting.md", ""))
    exec("".join(blocks("docs/rewriting.md", "python")), {})
    assert re.search(r"(not|n't) .*Amara.*,negate", Path("augmented.csv").read_text("utf-8"))
    assert re.search(r"120 sheep.*Zanele|Zanele.*120 sheep", capsys.readouterr().out)


def test_the_tutorial_runs(generator, run, tmp_path, monkeypatch):
    """A stored model stands in for the demo's, which takes minutes to train."""
    tutorial = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    shutil.copytree(generator, "runs/demo")
    flags = corpus.TINY + QUICK

    def train_briefly(config, workdir):
        settings = corpus.settings_of(config, corpus.in_effect(config, flags))
        config.update_from_flattened_dict(flatten(to_values(settings)))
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
            failed, _, err = run(*words, *tiny_flags(words[0], words))
            assert not failed, err
    assert Path("runs/mine/finished.json").exists() and Path("runs/from-python/model").is_dir()
