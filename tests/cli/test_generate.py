import json
import shutil
import subprocess
import sys

import amrjax
from amrjax.decoding.results import Hypothesis
from amrjax.storage.trained_model import TrainedModel
from tests import corpus

WITH_A_BAD_ONE = f"{corpus.GRAPHS[0]}\n(a / b :mod)\n{corpus.GRAPHS[4]}\n"


def objects(result):
    assert not result.failed, result.err
    return [json.loads(line) for line in result.out.splitlines()]


def test_jsonl_has_ids_scores_and_warnings(generator, run):
    text = f"# ::id first\n{corpus.GRAPHS[0]}\n(a / amr-empty)"
    first, second = objects(run("generate", "--model", generator, "--format=jsonl", stdin=text))
    assert first == {"id": "first", "text": corpus.ENGLISH[0], "score": first["score"]}
    assert -5 < first["score"] < 0
    assert second["id"] == "2" and "stand-in" in second["warnings"][0]


def test_nbest(generator, run):
    command = ("generate", "--model", generator, "--nbest=3")
    found = objects(run(*command, "--format=jsonl", stdin=corpus.PENMAN))
    assert all(x["score"] == x["nbest"][0]["score"] > x["nbest"][1]["score"] for x in found)
    texts = [x["text"] for graph in found for x in graph["nbest"]]
    assert len(texts) == 18 and run(*command, stdin=corpus.PENMAN).out == corpus.lines(texts)
    assert "beam of 2" in run(*command, "--beam=2").err


def test_a_bad_record_stops_before_any_output(generator, run):
    result = run("generate", "--model", generator, stdin=WITH_A_BAD_ONE)
    assert result == (True, "", "<stdin>:2: the role :mod has no value")


def test_a_skipped_record_keeps_its_place(generator, run):
    command = ("generate", "--model", generator, "--on-error=skip")
    failed, out, err = run(*command, stdin=WITH_A_BAD_ONE)
    assert (failed, out) == (False, corpus.lines([corpus.ENGLISH[0], "", corpus.ENGLISH[4]]))
    assert "<stdin>:2" in err and "without an answer: 1 of 3" in err
    assert "<stdin>:2" in objects(run(*command, "--format=jsonl", stdin=WITH_A_BAD_ONE))[1]["error"]


def test_output_cut_at_the_limit_carries_a_warning(generator, run, tmp_path):
    copy = shutil.copytree(generator / "model", tmp_path / "copy")
    config = json.loads((copy / "config.json").read_text())
    config["search"].update(length_ratio=0, length_margin=3, beam=1)
    (copy / "config.json").write_text(json.dumps(config))
    (found,) = objects(run("generate", "--model", copy, "--format=jsonl", stdin=corpus.GRAPHS[0]))
    assert corpus.ENGLISH[0].startswith(found["text"]) and "length limit" in found["warnings"][0]


def test_the_last_node_of_a_graph_far_larger_than_any_in_training_counts(generator, run):
    wide = "(a / and" + "".join(f" :op{n} {n % 9}" for n in range(1, 50)) + " :mod (x / {}))\n"
    text = wide.format("cat") + wide.format("dog")
    cat, dog = objects(run("generate", "--model", generator, "--format=jsonl", stdin=text))
    assert cat["score"] != dog["score"]


def test_many_missing_names_are_counted_and_not_all_listed(generator, monkeypatch):
    found = [Hypothesis("It is 101.", 0.0)]
    monkeypatch.setattr(TrainedModel, "search", lambda _, x, *__, **___: [found] * len(x))
    graph = "(a / and" + "".join(f" :op{n} {100 + n}" for n in range(1, 21)) + ")"
    *listed, last = amrjax.load(generator).generate([graph], require_names=True)[0].warnings
    assert listed == [f"search found no place for '{n}'" for n in range(102, 107)]
    assert last.startswith("14 more names")


def test_a_graph_of_too_many_pieces_is_refused(generator, run):
    failed, _, err = run("generate", "--model", generator, stdin=f'(a / b :value "{"🌲" * 1_100}")')
    assert failed and err.startswith("<stdin>:1:") and "limit of 4,096" in err


def test_translate(translator, run):
    prefix = translator.parent / "data"
    command = ("translate", "--model", translator, "--graphs", f"{prefix}.amr")
    assert run(*command, "--input", f"{prefix}.en").out == corpus.lines(corpus.GERMAN)
    for policy in ("stop", "skip"):
        failed, out, err = run(
            *command, "--on-error", policy, stdin=corpus.lines(corpus.ENGLISH[1:])
        )
        assert (failed, out) == (True, "") and "has 5 lines" in err and "has 6 graphs" in err
    swapped = corpus.lines([*corpus.ENGLISH[:5], "Something else."])
    assert run(*command, "--on-error=skip", stdin=swapped).out == corpus.lines(
        [*corpus.GERMAN[:5], ""]
    )


def test_a_closed_pipe_is_no_traceback(tmp_path):
    (tmp_path / "many.amr").write_text(corpus.PENMAN * 500, "utf-8")
    command = [sys.executable, "-m", "amrjax", "check", "--json", tmp_path / "many.amr"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
