import json

from tests import corpus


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
        "alignments": [[1, 1], [2, 0]],
    }
    assert [(x["line"], x["severity"]) for x in problems] == [
        (5, "error"),
        (6, "warning"),
        (7, "error"),
    ]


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
