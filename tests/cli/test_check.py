import dataclasses
import json

import pytest

from amrjax.graphs.frames import Frames, Role
from amrjax.storage.catalogue import PARSER
from amrjax.storage.manifest import read_model_info
from amrjax.workflows import corpus_summary
from tests import corpus

GRAPHS = """(l / leave-11 :ARG0 (b / boy))

# ::snt The boy left.
(l / leave-11 :ARG3 (b / boy) :locaton (h / here))

(r / rain-01)
"""
UNKNOWN = [
    (3, "the frame leave-11 has no :ARG3; it has :ARG0"),
    (3, "AMR has no role :locaton"),
    (6, "the frame rain-01 is unknown"),
]


@pytest.fixture
def tables(monkeypatch, generator):
    """The frames of each model, which a test may change. A model that is not listed has none."""
    tables = {PARSER: Frames.of({"leave-11": {":ARG0": Role()}})}
    info = read_model_info(generator)

    def read(model):
        vocabulary = dataclasses.replace(info.vocabulary, frames=tables.get(model, Frames()))
        return dataclasses.replace(info, vocabulary=vocabulary)

    monkeypatch.setattr(corpus_summary, "read_model_info", read)
    return tables


def test_json_has_each_graph_as_read_and_every_problem(run):
    text = "# ::snt The boy left.\n# ::alignments 1-1.1 2-1\n(l / leave-11 :ARG0 (b / boy))\n\n"
    failed, out, _ = run("check", "--json", stdin=text + "(a / b))\n(a / amr-empty)\n(c)\n")
    graphs, problems = json.loads(out).values()
    assert failed
    assert graphs[0] == {
        "line": 1,
        "sentence": "The boy left.",
        "placeholder": False,
        "nodes": ["leave-11", "boy"],
        "edges": [[0, ":ARG0", 1]],
        "tokens": ["The", "boy", "left."],
        "alignments": [[1, 1], [2, 0]],
    }
    assert [(x["line"], x["severity"]) for x in problems] == [
        (5, "error"),
        (6, "warning"),
        (7, "error"),
    ]


@pytest.mark.parametrize("key", ["snt", "tok"])
def test_alignments_count_the_printed_words_and_not_a_parsers_marks(run, key):
    text = f"# ::{key} Hi . <next_sent> Bo left <ROOT>\n# ::alignments 3-1.1 4-1 5-1\n"
    out = run("check", "--json", stdin=text + "(l / leave-11 :ARG0 (b / bo))").out
    (graph,) = json.loads(out)["graphs"]
    assert graph["tokens"] == graph["sentence"].split() == ["Hi", ".", "Bo", "left"]
    assert graph["alignments"] == [[2, 1], [3, 0]]


@pytest.mark.parametrize("concept", ["amr-empty", "umr-empty"])
def test_a_placeholder_is_marked_and_has_no_sentence(generator, run, concept):
    (graph,) = json.loads(run("check", "--json", stdin=f"(a / {concept})").out)["graphs"]
    assert graph["placeholder"]
    assert run("generate", "--model", generator, stdin=f"(a / {concept})").out == "\n"


def test_the_summary_says_what_a_model_has_never_seen(generator, run):
    out = run(
        "check", "--model", generator, stdin=corpus.PENMAN + "(o / otter :poss (b / boy))"
    ).out
    for line in ("Nodes: 1 to 5, mean 3.3", "Re-entrancies: 1 in 1 of", "With a sentence: 6 of"):
        assert line in out
    assert "concepts that the model has never seen: 1; commonest: otter (1)" in out
    assert "roles that the model has never seen: 1; commonest: :poss (1)" in out


def test_trees_without_a_text_are_compared_by_their_words(run, tmp_path):
    trees = [corpus.conll(sentence).split("\n", 1)[1] for sentence in corpus.ENGLISH[3:5]]
    (tmp_path / "a.conllu").write_text(corpus.lines(trees), "utf-8")
    command = ("check", tmp_path / "a.conllu", "--source", "-")
    assert "warnings: 0" in run(*command, stdin=corpus.lines(corpus.ENGLISH[3:5])).out
    assert "warnings: 2" in run(*command, stdin=corpus.lines(corpus.ENGLISH[4:2:-1])).out
    assert "only one of the files" in run(*command, "--target", "-").out


def test_a_missing_file_is_named(run, tmp_path):
    failed, out, _ = run("check", tmp_path / "none.amr")
    assert failed and "none.amr: error: No such file" in out


def test_unknown_frames_and_roles_are_warnings(tables, run, tmp_path):
    (path := tmp_path / "a.amr").write_text(GRAPHS)
    failed, out, _ = run("check", "--frames", path)
    assert not failed
    assert out.splitlines()[:3] == [f"{path}:{line}: warning: {x}" for line, x in UNKNOWN]
    assert "warnings: 3" in out and "Unknown frames and roles: 3 in 2 of the graphs (67%)" in out
    assert json.loads(run("check", "--frames", "--json", path).out)["problems"] == [
        {"file": str(path), "line": line, "severity": "warning", "message": x}
        for line, x in UNKNOWN
    ]
    assert "nknown" not in run("check", path).out


def test_the_frames_are_those_of_the_model_if_it_has_any(tables, run):
    command = ("check", "--frames", "--model", "mine")
    assert "rain-01 is unknown" in run(*command, stdin=GRAPHS).out
    tables["mine"] = Frames.of({"rain-01": {}})
    out = run(*command, stdin=GRAPHS).out
    assert "leave-11 is unknown" in out and "rain-01 is unknown" not in out
    tables.clear()
    failed, _, err = run(*command, stdin=GRAPHS)
    assert failed and "no table of frames" in err


@pytest.mark.parametrize(
    ("argument", "read_as"),
    [
        ("a.conllu", "dependency trees"),
        ("--kind=srl", "semantic roles"),
        ("--kind=variable_free", "variable-free AMR"),
        ("a.umr", "UMR graphs"),
    ],
)
def test_only_amr_has_its_frames_checked(tables, run, argument, read_as):
    failed, out, err = run("check", "--frames", argument)
    assert failed and not out
    assert f"--frames checks only AMR graphs in PENMAN, and this is read as {read_as}" in err
