"""`score` and `compare` beside the `sacrebleu` command."""

import json
import random
import re
import statistics
import subprocess
import sys

import pytest

from tests import corpus

SACREBLEU = {
    "detokenised": [],
    "bai": ["--lowercase", "--chrf-lowercase", "--tokenize=none"],
    "song": ["--tokenize=none", "--ter-case-sensitive"],
}
METRICS = ("bleu", "chrf", "ter")


def perturbed(lines, share, seed):
    chance = random.Random(seed)

    def changed(word):
        return chance.choice(["", word.swapcase(), f"{word} ,", f"{word} {word}"])

    return [
        " ".join(changed(x) if chance.random() < share else x for x in line.split())
        for line in lines
    ]


def sacrebleu(reference, systems, *flags):
    command = [sys.executable, "-m", "sacrebleu", reference, "-i", *systems, "-m", *METRICS]
    command += ["--chrf-word-order=2", "--width=8", *flags]
    return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout


@pytest.fixture
def files(tmp_path):
    lines = [f"{a} {b}" for a in corpus.ENGLISH for b in corpus.GERMAN]
    texts = {"ref": lines, "bad": perturbed(lines, 0.5, 9)}
    texts |= {f"good{seed}": perturbed(lines, 0.1, seed) for seed in range(3)}
    texts |= {f"fair{seed}": perturbed(lines, 0.4, seed) for seed in range(2)}
    for name, text in texts.items():
        (tmp_path / name).write_text(corpus.lines(text), "utf-8")
    return tmp_path


@pytest.mark.parametrize("protocol", SACREBLEU)
def test_a_protocol_is_the_sacrebleu_command_with_its_flags(protocol, files, run):
    flags = ("--hyp", files / "bad", "--ref", files / "ref", "--protocol", protocol, "--json")
    _, out, err = run("score", *flags)
    ours = json.loads(out)
    theirs = json.loads(sacrebleu(files / "ref", [files / "bad"], *SACREBLEU[protocol]))
    assert [ours[name] for name in METRICS] == pytest.approx([x["score"] for x in theirs])
    assert list(ours["signatures"].values()) == [x["signature"] for x in theirs]
    assert ("is for tokenised text" in err) == (protocol != "detokenised")


def test_moses_makes_raw_text_score_as_tokenised_text_does(run, tmp_path):
    (tmp_path / "ref").write_text("Er sagt, es sei z. B. gut.\n")
    command = ("score", "--hyp=-", "--ref", tmp_path / "ref", "--protocol=song", "--json")
    found = run(*command, "--moses", "--language=de", stdin="Er sagt , es sei z. B. gut .\n")
    assert json.loads(found.out)["ter"] == 0 and "|moses:de" in found.out and not found.err


def test_raw_output_against_tokenised_references_gets_a_warning(run, tmp_path):
    (tmp_path / "ref").write_text("it rains .\n")
    for command in (("score", "--hyp=-"), ("compare", "-")):
        found = run(*command, "--ref", tmp_path / "ref", "--protocol=bai", stdin="It rains.\n")
        assert "is for tokenised text" in found.err and "references" not in found.err


def test_the_bootstrap_is_that_of_the_sacrebleu_command(files, run):
    systems = [files / name for name in ("good0", "good1", "bad")]
    ours = json.loads(run("compare", "--ref", files / "ref", *systems, "--json").out)["systems"]
    table = sacrebleu(files / "ref", systems, "--paired-bs", "--format=text")
    cells, found = (
        re.findall(r"(\S+) \((\S+) ± (\S+)\)", table),
        [x[n] for x in ours for n in METRICS],
    )
    for own, cell in zip(found, cells, strict=True):
        score, mean, ci = map(float, cell)
        assert [own["score"], *own["interval"]] == pytest.approx([score, mean - ci, mean + ci])
    assert [f"{x['p_value']:.4f}" for x in found[3:]] == re.findall(r"p = ([\d.]+)\)", table)
    assert [x["bleu"]["significant"] for x in ours] == [False, False, True]


def test_a_system_is_not_significantly_different_from_itself(files, run):
    command = ("compare", "--ref", files / "ref", files / "bad", files / "bad")
    _, same = json.loads(run(*command, "--json").out)["systems"]
    assert [(same[x]["p_value"], same[x]["significant"]) for x in METRICS] == [(1, False)] * 3
    assert "1.000 " in run(*command).out


def test_a_glob_is_the_seeds_of_one_system(files, run):
    def bleus(*systems):
        out = run("compare", "--ref", files / "ref", *(files / x for x in systems), "--json").out
        return [system["bleu"] for system in json.loads(out)["systems"]]

    _, good = bleus("fair*", "good*")
    each = bleus("good0", "good1", "good2")
    scores = [x["score"] for x in each]
    assert good["score"] == pytest.approx(statistics.mean(scores))
    assert good["spread"] == pytest.approx(statistics.stdev(scores))
    assert good["interval"] == each[scores.index(statistics.median(scores))]["interval"]
    assert good["p_value_over_seeds"] < 0.05 and each[1]["p_value_over_seeds"] is None


def test_a_bootstrap_over_few_sentences_says_so(files, run):
    (files / "one").write_text("One.\n")
    assert "trust neither" in run("compare", "--ref", *[files / "one"] * 3).out
    assert "trust neither" not in run("compare", "--ref", *[files / "ref"] * 3).out


def test_a_run_is_not_read_as_sentences(files, run, tmp_path):
    (tmp_path / "config.json").write_text("{}")
    failed, _, err = run("compare", "--ref", files / "ref", files / "bad", tmp_path)
    assert failed and "amrjax analyse" in err


def test_a_short_file_is_named(files, run):
    (files / "short").write_text("One.\n")
    failed, _, err = run("compare", "--ref", files / "ref", files / "bad", files / "short")
    assert failed and "short has 1 lines" in err


def test_meteor_is_its_jar_or_unavailable(files, run, monkeypatch):
    def meteor(*flags):
        command = ("score", "--hyp", files / "bad", "--ref", files / "ref", "--json")
        found = json.loads(run(*command, "--meteor", files / "m.jar", *flags).out)
        assert found["bleu"] > 0
        return found["meteor"], found["signatures"]["meteor"]

    def java(version):
        """It prints its options in the place where Meteor has them."""
        lines = f"Eval ID:  meteor-{version}-$7$8\\nFinal score:  0.25\\n"
        (files / "java").write_text(f'#!/bin/sh\nprintf "{lines}"\n')
        (files / "java").chmod(0o755)

    monkeypatch.setenv("PATH", str(files))
    assert meteor() == (None, f"unavailable: there is no file {files / 'm.jar'}")
    (files / "m.jar").touch()
    assert meteor() == (None, "unavailable: java is not on the PATH")
    java("1.5")
    assert meteor() == (25, "meteor-1.5-en-norm")
    assert meteor("--protocol=bai") == (25, "meteor-1.5-en-lower")
    assert meteor("--protocol=song", "--language=de") == (25, "meteor-1.5-de")
    java("1.4")
    assert meteor()[0] is None
