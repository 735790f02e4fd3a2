import shutil
import subprocess
import sys

import penman
import pytest

import amrjax
from tests import corpus


def test_generate_takes_strings_and_penman_graphs(generator):
    model = amrjax.load(generator)
    assert model.generate(corpus.GRAPHS) == corpus.ENGLISH
    assert model.generate(map(penman.decode, corpus.GRAPHS)) == corpus.ENGLISH
    assert model.generate([]) == []


@pytest.mark.parametrize("bad", ["(a / b", "", "(a / b)\n(c / d)", "It rains."])
def test_a_bad_item_is_named_by_its_index(generator, bad):
    with pytest.raises(amrjax.InputError, match=r"^graphs\[1\]"):
        amrjax.load(generator).generate([corpus.GRAPHS[0], bad])


def test_one_string_is_not_taken_for_a_list(generator):
    with pytest.raises(TypeError, match="must be a list"):
        amrjax.load(generator).generate(corpus.GRAPHS[0])


def test_translate(translator):
    model = amrjax.load(translator)
    assert model.translate([*corpus.ENGLISH, ""], [*corpus.GRAPHS, "(a / b)"]) == [
        *corpus.GERMAN,
        "",
    ]
    with pytest.raises(amrjax.AmrjaxError, match="needs AMR graphs in PENMAN"):
        model.translate(corpus.ENGLISH)
    with pytest.raises(amrjax.InputError, match="sentences has 6 items, graphs has 5"):
        model.translate(corpus.ENGLISH, corpus.GRAPHS[:5])
    with pytest.raises(amrjax.AmrjaxError, match="use translate"):
        model.generate(corpus.GRAPHS)


def _without(modules, *arguments, stdin=""):
    """Runs a command in a new process, where importing any of `modules` fails."""
    program = f"import sys; sys.modules.update(dict.fromkeys({modules}))\n"
    program += "from amrjax.__main__ import run; run()"
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(
        command, input=stdin, capture_output=True, encoding="utf-8", check=True
    ).stdout


def test_a_copied_model_folder_generates_without_tensorflow_or_cache(
    generator, tmp_path, monkeypatch
):
    monkeypatch.setenv("AMRJAX_CACHE", str(tmp_path / "empty"))
    copy = shutil.copytree(generator / "model", tmp_path / "copy")
    config = (copy / "config.json").read_text()
    (copy / "config.json").write_text(config.replace(str(generator.parent), "/gone"))
    out = _without(
        ["tensorflow", "tensorflow_datasets"], "generate", "--model", copy, stdin=corpus.PENMAN
    )
    assert out == corpus.lines(corpus.ENGLISH)


def test_help_and_check_need_no_jax():
    assert "generate" in _without(["jax", "tensorflow"], "--help")
    assert "Graphs: 6" in _without(["jax", "tensorflow"], "check", stdin=corpus.PENMAN)
