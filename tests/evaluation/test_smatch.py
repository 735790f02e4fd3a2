import itertools
import json
import random
import subprocess
import sys
import types

import pytest
import smatch as hill_climbing

from amrjax.evaluation.smatch import smatch
from amrjax.formats.penman_writer import to_penman
from amrjax.graphs.graph import Edge, Graph
from amrjax.graphs.smatch.breakdown import unlabelled
from amrjax.graphs.smatch.matching import best_match
from amrjax.graphs.smatch.problem import count_shared
from amrjax.graphs.smatch.triples import all_triples
from tests import corpus

GOLD = """(w / want-01 :ARG0 (p / person :wiki "Q5" :name (n / name :op1 "Ana"))
             :ARG1 (g / go-02 :polarity - :ARG0 p))"""
PARSED = (
    """(w / want-02 :ARG1 (p / person :name (n / name :op1 "ana")) :ARG2 (g / go-02 :ARG0 p))"""
)


def graph_of(text):
    return corpus.examples(text)[0].graph


def random_graph(chance, size, loops=False):
    pairs = {(chance.randrange(node), node) for node in range(1, size)}
    pairs |= {(0, size - 1), (chance.randrange(size), chance.randrange(size))}
    edges = [
        Edge(a, chance.choice([":ARG0", ":ARG1"]), b) for a, b in sorted(pairs) if loops or a < b
    ]
    return Graph(tuple(chance.choices("abc", k=size)), tuple(edges))


def test_a_worked_example():
    scores = smatch([graph_of(PARSED)], [graph_of(GOLD)])
    # Of 10 and 11 triples, they share the root, 3 concepts, :op1, :name and go's :ARG0.
    assert (scores["precision"], scores["recall"]) == pytest.approx((70, 700 / 11))
    assert scores["breakdown"] == pytest.approx(
        {
            "unlabelled": 200 * 9 / 21,
            "no_senses": 200 * 8 / 21,
            "concepts": 75,
            "names": 100,
            "name_spellings": 100,
            "negation": 0,
            "reentrancies": 200 * 3 / 10,
            "roles": 200 * 3 / 12,
        }
    )


def test_a_part_that_neither_side_has_gets_no_score():
    rain = [graph_of("(r / rain-01)")]
    assert smatch(rain, rain)["breakdown"]["names"] is None


def test_inverse_roles_count_as_their_originals():
    first, second = (
        all_triples(graph_of(x))
        for x in (
            "(c / cat :mod (b / big) :ARG0-of (s / sit-01))",
            "(s / sit-01 :ARG0 (c / cat :domain-of (b / big)))",
        )
    )
    assert best_match(first, second).shared == first.size - 1  # Only the root differs.


@pytest.mark.parametrize("triples_of", [all_triples, unlabelled])
def test_the_match_is_the_best_of_all_maps(triples_of):
    chance = random.Random(0)
    for _ in range(40):
        sizes = sorted(chance.randint(1, 6) for _ in range(2))
        first, second = (triples_of(random_graph(chance, size, loops=True)) for size in sizes)
        maps = (dict(enumerate(x)) for x in itertools.permutations(range(sizes[1]), sizes[0]))
        best = max(count_shared(first, second, x) for x in maps)
        assert best_match(first, second)[1:] == best_match(second, first)[1:] == (best, best)


def test_it_is_never_below_hill_climbing():
    chance = random.Random(1)
    for _ in range(15):
        graphs = [random_graph(chance, 9) for _ in range(2)]
        hill_climbing.match_triple_dict.clear()
        shared, *sizes = hill_climbing.get_amr_match(*map(to_penman, graphs))
        first, second = map(all_triples, graphs)
        assert [first.size, second.size] == sizes and best_match(
            first, second, 600
        ).shared >= shared


def test_a_pair_too_large_for_the_solver_still_beats_hill_climbing(monkeypatch):
    monkeypatch.setattr("amrjax.graphs.smatch.matching._MOST_UNTIMED_PAIRS", 0)
    chance = random.Random(3)
    for _ in range(3):
        graphs = [random_graph(chance, 25) for _ in range(2)]
        hill_climbing.match_triple_dict.clear()
        shared, *_ = hill_climbing.get_amr_match(*map(to_penman, graphs))
        first, second = map(all_triples, graphs)
        found = best_match(first, second, None)
        assert shared <= found.shared == count_shared(first, second, found.variables) <= found.bound


def test_a_large_pair_gets_its_exact_score(shared):
    files = (shared / "inputs3" / "smatch" / f"large_{x}.amr" for x in ("hyp", "ref"))
    graphs = [[graph_of(x.read_text("utf-8"))] for x in files]
    scores = smatch(*graphs, breakdown=False, seconds=None)
    assert round(scores["smatch"], 2) == round(scores["upper_bound"], 2) == 36.28


def test_one_time_limit_covers_a_pair_and_all_its_parts(monkeypatch):
    """Each match here takes all the time that it is given."""
    clock = types.SimpleNamespace(monotonic=lambda: sum(spent))
    spent = []

    def match(first, second, seconds, starts):
        spent.append(seconds)
        return best_match(first, second)

    monkeypatch.setattr("amrjax.graphs.smatch.breakdown.time", clock)
    monkeypatch.setattr("amrjax.graphs.smatch.breakdown.best_match", match)
    smatch([graph_of(PARSED)], [graph_of(GOLD)], seconds=3)
    assert len(spent) == 5 and min(spent) > 0 and sum(spent) == pytest.approx(3)


def test_past_the_time_limit_the_best_match_found_counts(caplog):
    chance = random.Random(2)
    graphs = [[random_graph(chance, 60)] for _ in range(2)]
    scores = smatch(*graphs, breakdown=False, seconds=0)
    assert scores["inexact"] == 1 and 30 < scores["smatch"] < scores["upper_bound"] < 100
    assert "may be too low" in caplog.text


def test_the_commands_score_and_compare_files(run, tmp_path):
    gold, parsed, short = (tmp_path / f"{name}.amr" for name in ("gold", "parsed", "short"))
    gold.write_text(f"# ::snt Ana wants not to go.\n{GOLD}\n\n" * 40, "utf-8")
    parsed.write_text(f"{PARSED}\n" * 40, "utf-8")
    short.write_text(PARSED, "utf-8")
    scores = json.loads(run("smatch", "--hyp", parsed, "--ref", gold, "--json").out)
    assert scores["smatch"] == pytest.approx(200 * 7 / 21) and scores["inexact"] == 0
    assert "precision       70.00" in run("smatch", "--hyp", parsed, "--ref", gold).out
    assert "has 1 graphs" in run("smatch", "--hyp", short, "--ref", gold).err
    systems = json.loads(run("compare", "--ref", gold, parsed, gold, parsed, "--json").out)[
        "systems"
    ]
    assert [x["smatch"]["p_value"] for x in systems] == [None, 1 / 1001, 1]
    assert "| Smatch" in run("compare", "--ref", gold, parsed, gold).out


def test_graphs_of_other_sentences_get_a_warning(run, tmp_path):
    (tmp_path / "gold.amr").write_text(f"# ::snt Ana wants not to go.\n{GOLD}", "utf-8")
    parsed = f"# ::snt It rains.\n{PARSED}"
    assert (
        "out of step" in run("smatch", "--hyp=-", "--ref", tmp_path / "gold.amr", stdin=parsed).err
    )


def write_graphs(path, *ids):
    records = (f"# ::id {name}\n(x / concept-{name.lstrip('p')})\n\n" for name in ids)
    path.write_text("".join(records), "utf-8")
    return path


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ("b a", "a b", "100.0"),
        ("2 1", "1 2", "100.0"),
        ("pa pb", "a b", "100.0"),
        ("1 2", "2 x", "50.0"),
        ("a a", "a a", "100.0"),
        ("a c", "a b", "hyp lacks b, and "),
        ("a", "a b", "hyp lacks b"),
        ("a b a", "a a b", "hyp:7: the id a is repeated"),
    ],
)
def test_graphs_are_paired_by_id_or_else_by_position(run, tmp_path, ours, theirs, expected):
    hyp, ref = write_graphs(tmp_path / "hyp", *ours.split()), tmp_path / "ref"
    result = run("smatch", "--hyp", hyp, "--ref", write_graphs(ref, *theirs.split()), "--json")
    assert expected in result.err if result.failed else f'"smatch": {expected}' in result.out


def test_graphs_without_ids_are_never_reordered(run, tmp_path):
    command = ("smatch", "--hyp=-", "--ref", write_graphs(tmp_path / "ref", "2", "1"), "--json")
    assert json.loads(run(*command, stdin="(a / concept-2)\n(a / concept-1)").out)["smatch"] == 100


def test_the_readers_warnings_are_shown(run, tmp_path):
    (tmp_path / "a.amr").write_text("(s / see-01 :ARG0 x2)")
    err = run("smatch", "--hyp=-", "--ref", tmp_path / "a.amr", stdin="(a / amr-empty)").err
    assert "a.amr:1: warning: x2 is never defined" in err and "<stdin>:1: warning: " in err


def test_what_the_solver_prints_stays_out_of_the_json(tmp_path):
    (tmp_path / "noisy.py").write_text("import os\nos.write(1, b'From C code\\n')")
    path = write_graphs(tmp_path / "a.amr", "a")
    command = ["--import", tmp_path / "noisy.py", "smatch", "--hyp", path, "--ref", path, "--json"]
    ended = subprocess.run([sys.executable, "-m", "amrjax", *command], capture_output=True)
    assert json.loads(ended.stdout)["smatch"] == 100 and b"From C code" in ended.stderr
