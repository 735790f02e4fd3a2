"""The awkward inputs and the real corpora of `../shared`, against their known results."""

import json

import pytest

from amrjax.formats.alignments import read_aligned_penman
from amrjax.graphs.content import contents
from tests.conftest import SHARED

CASES = {
    f"{file.parent.name}/{name}": case
    for file in sorted(SHARED.glob("inputs*/expected.json"))
    for name, case in json.loads(file.read_bytes()).items()
} or {"no cases": {}}
# Their `policy` allows an error that names the limit.
OVER_A_LIMIT = {"inputs/amr/very_deep.amr"}


@pytest.mark.parametrize("name", CASES)
def test_case(name, shared, run):
    path, expected, more = shared / name, CASES[name], []
    if "lines" in expected:
        more = ["--source", path.with_suffix(".en"), "--target", path.with_suffix(".de")]
    failed, out, _ = run("check", path, *more, "--json")
    graphs, problems = json.loads(out).values()
    errors = [problem for problem in problems if problem["severity"] == "error"]
    if name in OVER_A_LIMIT:
        assert failed and [(e["line"], "limit" in e["message"]) for e in errors] == [(1, True)]
    elif expected["verdict"] == "reject":
        assert failed
        _check_rejected(expected, graphs, errors)
    else:
        assert not failed and not errors
        assert bool(problems) == expected.get("warn", False)
        _check_accepted(expected, graphs, path)


def _check_rejected(expected, graphs, errors):
    if expected.get("record_line"):
        assert expected["record_line"] <= errors[0]["line"] <= expected["error_line"] + 2
    if words := expected.get("message_has"):
        assert all(any(word in error["message"] for word in words) for error in errors)
        assert len(errors) == expected["graphs"]
    if "bad_graph" in expected:
        assert len(graphs) + len(errors) == expected["graphs"]
        assert (
            sum(graph["line"] < errors[0]["line"] for graph in graphs) == expected["bad_graph"] - 1
        )
    elif "lines" in expected:
        for count in (".en has 3 lines", ".de has 2 lines", ".amr has 3 graphs"):
            assert count in errors[0]["message"]
    else:
        assert errors and not graphs


def _check_accepted(expected, graphs, path):
    got = {
        "graphs": len(graphs),
        "nodes": [len(graph["nodes"]) for graph in graphs],
        "edges": [len(graph["edges"]) for graph in graphs],
        "sentences": [graph["sentence"] for graph in graphs],
        "placeholders": [n for n, graph in enumerate(graphs, 1) if graph["placeholder"]],
    }
    assert {key: expected.get(key, value) for key, value in got.items()} == got
    for graph, links in zip(graphs, expected.get("alignments", ()), strict=False):
        assert sorted([t, graph["nodes"][n]] for t, n in graph["alignments"]) == sorted(links)
    for graph, edges in zip(graphs, expected.get("directed_edges", ()), strict=False):
        named = [[graph["nodes"][a], role, graph["nodes"][b]] for a, role, b in graph["edges"]]
        assert all(edge in named for edge in edges)
    for constants, entry in zip(
        expected.get("constants", ()), read_aligned_penman(str(path)), strict=False
    ):
        graph = entry.example.graph
        assert sorted(graph.nodes[node] for node in graph.literals) == sorted(constants)
    if attributes := expected.get("never_required"):
        (entry,) = read_aligned_penman(str(path))
        assert not set(attributes) & {item.text for item in contents(entry.example.graph)}
    for roles, entry in zip(
        expected.get("role_alignments", ()), read_aligned_penman(str(path)), strict=False
    ):
        assert sorted(map(list, entry.role_links)) == sorted(roles)


CORPORA = {
    "little-prince/train.amr": 1_274,
    "little-prince/dev.amr": 145,
    "little-prince/test.amr": 143,
    "little-prince-jamr/v1.3-jamr.amr": 1_562,
    "bio/train.amr": 610,
    "bio/dev.amr": 500,
    "downloads/amr-bank-struct-v3.0.txt": 1_562,
    "downloads/qald-9-amr-train.txt": 408,
    "downloads/qald-9-amr-test.txt": 150,
    "pud/en_pud-ud-test.conllu": 1_000,
    "pud/de_pud-ud-test.conllu": 1_000,
    "german-srl/de-up-dev.conllu --kind srl": 799,
}


@pytest.mark.parametrize("name", CORPORA)
def test_corpus(name, shared, run):
    file, *flags = name.split()
    out = run("check", shared / "data" / file, *flags).out
    assert f"Graphs: {CORPORA[name]:,}; errors: 0;" in out


@pytest.mark.parametrize("suffix", ["amr", "dep.conllu", "srl.conllu"])
@pytest.mark.parametrize(("split", "count"), [("train", 13_382), ("dev", 527), ("test", 1_040)])
def test_parallel_corpus(split, count, suffix, shared, run):
    prefix = shared / "data" / "en-amr-de" / split
    out = run("check", f"{prefix}.{suffix}", f"--source={prefix}.en", f"--target={prefix}.de").out
    assert f"Graphs: {count:,}; errors: 0;" in out


@pytest.mark.parametrize(("year", "count"), [(2013, 3_000), (2016, 2_999)])
def test_newstest(year, count, shared):
    from amrjax.formats.parallel import raise_count_error_first, read_sentences, zip_parallel

    prefix = shared / "data" / "newstest" / f"newstest{year}"
    pairs = zip_parallel(read_sentences(f"{prefix}.eng"), read_sentences(f"{prefix}.deu"))
    assert sum(1 for _ in raise_count_error_first(pairs)) == count
