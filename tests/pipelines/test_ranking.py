import dataclasses

import pytest
import scipy.optimize

from amrjax.decoding.results import Hypothesis
from amrjax.english.names import missing_names
from amrjax.formats.amr import read_graph
from amrjax.graphs.example import Example
from amrjax.graphs.smatch.matching import best_match
from amrjax.graphs.smatch.triples import all_triples
from amrjax.pipelines import ranking
from amrjax.pipelines.generator import Generator
from amrjax.pipelines.round_trip import RoundTrip
from amrjax.storage.manifest import read_model_info
from amrjax.storage.trained_model import TrainedModel

GRAPH = read_graph('(s / sing-01 :polarity - :ARG0 (p / person :name (n / name :op1 "Uxa")))')
TEXTS = ["He sings.", "He does not sing.", "Uxa sings.", "Uxa does not sing."]


def test_the_terms_add_up_in_one_ranking(generator):
    vocabulary = read_model_info(generator).vocabulary
    beam = [Hypothesis(text, -0.5 * n) for n, text in enumerate(TEXTS)]
    names = ranking.facts_term(lambda graph, text: missing_names(graph, text, vocabulary))
    terms = [names, ranking.negations_term(vocabulary, 2.0)]
    (ranked,) = ranking.rank([GRAPH], [beam], terms)
    assert [x.text for x in ranked] == TEXTS[::-1]
    assert [x.score for x in ranked] == [-1.5, -3.0, -100.5, -102.0]
    assert [*ranking.rank([GRAPH], [beam], [])] == [beam]


@pytest.mark.parametrize(("text", "is_lost"), [("Uxa sings.", True), ("Uxa never sings.", False)])
def test_a_lost_negation_is_warned_of(generator, monkeypatch, text, is_lost):
    monkeypatch.setattr(
        TrainedModel, "search", lambda _, x, *a, **k: [[Hypothesis(text, 0.0)]] * len(x)
    )
    pipeline = Generator(str(generator))
    pipeline.settings = dataclasses.replace(pipeline.settings, negation_penalty=2.0)
    (result,) = pipeline.answer([Example("", GRAPH)])
    assert any("lack a negation" in x for x in result.best.warnings) == is_lost


def test_the_round_trip_gives_its_solver_no_time_limit(generator, monkeypatch):
    def chain(order):
        return "".join(f"(v{n} / x :ARG{n % 2} (w{n} / {'yz'[n % 2]}) :op1 " for n in order)

    class Parser:
        def log_probs(self, sentences, graphs):
            return [None] * len(graphs)

        def best_parses(self, sentences):
            return [f"{chain([0, 2, 1, 3, 4])}(e / e){')' * 5}"]

    graph = read_graph(f"{chain(range(5))}(e / e){')' * 5}")
    triples = [all_triples(x) for x in (graph, read_graph(*Parser().best_parses([])))]
    exact, limits = best_match(*triples), []

    def milp(*arguments, solve=scipy.optimize.milp, **keywords):
        limits.append(keywords["options"].get("time_limit"))
        return solve(*arguments, **keywords)

    monkeypatch.setattr(scipy.optimize, "milp", milp)
    round_trip = RoundTrip(Parser(), read_model_info(generator).vocabulary)
    (verdict,) = round_trip.judge([graph], ["x"])
    assert limits == [None]
    assert verdict.smatch == pytest.approx(100 * exact.shared / triples[0].size)
