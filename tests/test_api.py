import itertools
import json
import logging
import shutil
import signal
import subprocess
import sys

import penman
import pytest

import amrjax
from amrjax.storage.model_folder import load_model
from amrjax.storage.work_folder import WorkFolder
from amrjax.training.reporter import Reporter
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
    check = ("check", "--model=builtin://generator")
    assert "Graphs: 6" in _without(["jax", "tensorflow"], *check, stdin=corpus.PENMAN)


def test_nbest_is_ranked_and_its_scores_are_penalised_log_probabilities(generator):
    model, trained = amrjax.load(generator), load_model(generator)
    found = model.nbest(corpus.GRAPHS, 7, require_names=False)
    assert [len(x) for x in found] == [7] * 6 and [x[0].text for x in found] == corpus.ENGLISH
    assert all(a.score >= b.score for x in found for a, b in itertools.pairwise(x))
    log_probs = model.score(corpus.GRAPHS, corpus.ENGLISH)
    for (best, *_), log_prob, example in zip(found, log_probs, corpus.examples(), strict=True):
        length = len(trained.featuriser.with_target(example)["target"])
        penalty = ((5 + length) / 6) ** trained.settings.search.alpha
        assert best.score == pytest.approx(log_prob / penalty, abs=1e-3)
    with pytest.raises(amrjax.AmrjaxError, match="n is 0"):
        model.nbest(corpus.GRAPHS, 0)


def test_the_right_sentence_scores_above_another_graphs(generator, translator):
    for model, inputs, right, options in [
        (amrjax.load(generator), corpus.GRAPHS, corpus.ENGLISH, {}),
        (amrjax.load(translator), corpus.ENGLISH, corpus.GERMAN, {"graphs": corpus.GRAPHS}),
    ]:
        good, bad = (model.score(inputs, x, **options) for x in (right, right[::-1]))
        assert all(0 > a > b + 1 for a, b in zip(good, bad, strict=True))
        assert [x[0].text for x in model.nbest(inputs, 2, **options)] == right
        with pytest.raises(amrjax.InputError, match="5 sentences for 6"):
            model.score(inputs, right[:5], **options)


def test_evaluate_returns_what_the_command_prints(generator, run):
    printed = run("evaluate", "--model", generator, "--json", "--config.search.beam=2").out
    assert amrjax.evaluate(generator, overrides={"search.beam": 2}) == json.loads(printed)
    with pytest.raises(amrjax.AmrjaxError, match="no split 'valid'"):
        amrjax.evaluate(generator, split="valid")


def test_train_saves_at_ctrl_c_resumes_and_leaves_the_process_as_it_was(tmp_path, monkeypatch):
    (tmp_path / "a.amr").write_text(corpus.PENMAN, "utf-8")
    config = amrjax.preset("backparsing_small:baseline")
    config.data.train = config.data.dev = str(tmp_path / "a.amr")
    config.model.update(width=16, layers=1, feed_forward=16, copy=False)
    config.train.update(steps=4, log_every=1, select_by="loss")
    config.batch.buckets, config.search.require_names = 1, False

    def interrupt_at_step_2(reporter, step, sums, add=Reporter.add):
        add(reporter, step, sums)
        if step == 2:
            signal.raise_signal(signal.SIGINT)

    def process_state():
        filters = [[*logging.getLogger(name).filters] for name in ("absl", "asyncio")]
        return filters, sys.unraisablehook, signal.getsignal(signal.SIGINT)

    monkeypatch.setattr(Reporter, "add", interrupt_at_step_2)
    monkeypatch.delattr("os.execve")
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    before = process_state()
    with pytest.raises(KeyboardInterrupt):
        amrjax.train(config, tmp_path / "run")
    assert WorkFolder(tmp_path / "run").steps() == [2]
    model = amrjax.train(config, tmp_path / "run")
    assert WorkFolder(tmp_path / "run").steps() == [2, 4] and process_state() == before
    signal.signal(signal.SIGINT, previous)
    assert model.score(corpus.GRAPHS[:1], ["It rains."])[0] < 0


@pytest.mark.parametrize("option", [{"beam": 2.5}, {"beam": "2"}, {"no_repeat": True}])
def test_an_option_of_the_wrong_type_is_named(generator, option):
    with pytest.raises(TypeError, match=f"{next(iter(option))} must be a whole number"):
        amrjax.load(generator).generate(corpus.GRAPHS, **option)
