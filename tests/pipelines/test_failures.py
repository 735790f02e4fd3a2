"""An input that cannot be handled keeps its place and is marked, in the shell and in Python."""

import copy
import json
import pickle

import penman
import pytest

import amrjax
from tests import corpus

RAINS, TRANSLATED, GRAPH = corpus.ROWS[4]
UNUSABLE_LINES = {
    "NUL": ("It \0 rains.", "NUL character"),
    "characters": ("x" * 10_001, "10,001 characters"),
    "pieces": ("z " * 4_500, "over the limit"),
}
LARGE_GRAPHS = {
    "pieces": (f'(a / b :value "{"🌲" * 1_100}")', "limit of 4,096"),
    "depth": ("".join(f"(v{n} / a :mod " for n in range(300)) + "b" + ")" * 300, "200 levels"),
    "nodes": (f"(a / b{''.join(f' :quant {n}' for n in range(1_000))})", "1,001 nodes"),
}


def cases(table):
    return pytest.mark.parametrize(("bad", "cause"), table.values(), ids=table)


def assert_only_the_second_has_failed(results, cause):
    first, failed, last = results
    assert cause in failed.error and cause in failed.warnings[0] and failed.score is None
    assert first.warnings == last.warnings == () and first.error is None and first.score < 0


def assert_the_command_marks_the_second(run, command, lines, cause):
    for policy, fails in [("stop", True), ("skip", False)]:
        flags = ("--format=jsonl", f"--on-error={policy}")
        failed, out, err = run(*command, *flags, stdin=corpus.lines(lines))
        first, bad, last = map(json.loads, out.splitlines())
        assert failed == fails and ":2: " in err and "without an answer: 1 of 3" in err
        assert (bad["id"], bad["score"]) == ("2", None) and cause in bad["error"]
        assert first["score"] < 0
        assert first | {"id": "3", "score": pytest.approx(first["score"])} == last


@cases(UNUSABLE_LINES)
def test_parse(stored_parser, run, bad, cause):
    lines, command = [RAINS, bad, RAINS], ("parse", "--model", stored_parser)
    parses = amrjax.load(stored_parser).parse(lines)
    assert_only_the_second_has_failed(parses, cause)
    assert [x.metadata["id"] for x in parses] == ["1", "2", "3"]
    assert_the_command_marks_the_second(run, command, lines, cause)
    printed = penman.loads(run(*command, stdin=corpus.lines(lines)).out)
    assert [(x.triples, x.metadata) for x in printed] == [(x.triples, x.metadata) for x in parses]
    assert cause in printed[1].metadata["error"] and printed[1].triples[0][2] == "amr-empty"


@cases(LARGE_GRAPHS)
def test_generate(generator, run, bad, cause):
    model, graphs = amrjax.load(generator), [GRAPH, bad, GRAPH]
    texts = model.generate(graphs)
    assert texts == [RAINS, "", RAINS]
    assert_only_the_second_has_failed(texts, cause)
    assert texts[1].error.startswith("graphs[1]")
    assert_the_command_marks_the_second(run, ("generate", "--model", generator), graphs, cause)
    (placeholder,) = model.nbest(graphs, 2)[1]
    assert placeholder.score == float("-inf") and cause in placeholder.warnings[0]


@cases(UNUSABLE_LINES)
def test_translate(translator, run, tmp_path, bad, cause):
    texts = amrjax.load(translator).translate(lines := [RAINS, bad, RAINS], [GRAPH] * 3)
    assert texts == [TRANSLATED, "", TRANSLATED]
    assert_only_the_second_has_failed(texts, cause)
    (tmp_path / "a.amr").write_text(f"{GRAPH}\n" * 3)
    command = ("translate", "--model", translator, "--graphs", tmp_path / "a.amr")
    assert_the_command_marks_the_second(run, command, lines, cause)


def test_a_blank_line_and_a_placeholder_are_no_errors(stored_parser, generator, run):
    failed, out, _ = run("parse", "--model", stored_parser, stdin="\n")
    assert not failed and penman.decode(out).metadata == {"id": "1", "snt": ""}
    assert run("generate", "--model", generator, stdin=out)[:2] == (False, "\n")


def test_a_utf_16_file_is_refused_whole(stored_parser, run, tmp_path):
    (tmp_path / "a.txt").write_text(corpus.lines(corpus.ENGLISH), "utf-16")
    failed, out, err = run("parse", "--model", stored_parser, "--input", tmp_path / "a.txt")
    assert (failed, out) == (True, "") and "UTF-16" in err


def test_results_keep_their_warnings_when_they_are_copied_or_pickled(stored_parser, generator):
    (parse,) = amrjax.load(stored_parser).parse(["\0"])
    (text,) = amrjax.load(generator).generate([parse])
    assert isinstance(parse, amrjax.Parse) and isinstance(text, amrjax.Text)
    for result in (parse, text):
        for other in (copy.deepcopy(result), pickle.loads(pickle.dumps(result))):
            assert other == result and other.warnings == result.warnings != ()


def test_at_signs_stay_in_a_users_text_unless_the_model_joins_them(stored_parser, translator):
    (parse,) = amrjax.load(stored_parser).parse(["It ra@@ ins."])
    assert parse.metadata["snt"] == "It ra@@ ins."
    # This model was stored by a release that always joined them.
    cut, whole = amrjax.load(translator).translate(["It ra@@ ins.", RAINS], [GRAPH] * 2)
    assert cut.score == pytest.approx(whole.score)
