"""The round trip and rewriting, with tables in place of the generator's and the parser's search."""

import json
import re

import pytest

import amrjax
from amrjax.decoding.results import Hypothesis
from amrjax.formats.amr import read_graph
from amrjax.graphs.differences import word_triples
from amrjax.pipelines.parser import EMPTY_GRAPH, Parser
from amrjax.storage.trained_model import TrainedModel
from tests import corpus

SEES = "(s / see-01 :ARG0 (c / cat) :ARG1 (d / dog))"
IS_SEEN = "(s / see-01 :ARG0 (d / dog) :ARG1 (c / cat))"
PARSES = {
    "The dog sees the cat.": IS_SEEN,
    "The cat sees the dog.": SEES,
    "The cat does not see the dog.": corpus.GRAPHS[1],
    "The cats did not see the dog.": corpus.GRAPHS[1],
    "The cat did not see the dog.": corpus.GRAPHS[1],
    "The cat saw the dog.": SEES,
    "The dog is seen by the cat.": SEES,
    "It rains.": corpus.GRAPHS[4],
    "The cat saw 3 dogs.": SEES,
}
CANDIDATES = [*PARSES][:7]


def parse_of(sentence):
    grammar = {"s": ("past" if re.search("did|saw", sentence) else "present",)}
    graph = PARSES.get(sentence, EMPTY_GRAPH)
    verb = {"spans": {"s": (0, 1)}, "grammar": grammar} if "see" in graph else {}
    return Hypothesis(graph, 0.0, **verb)


@pytest.fixture(autouse=True)
def _tables(monkeypatch):
    def parse(self, requests):
        return [[parse_of(x.example.source)] for x in requests]

    def log_probs(self, sentences, graphs):
        return [-9.0 * (read_graph(PARSES[x]) != y) for x, y in zip(sentences, graphs, strict=True)]

    def search(self, inputs, *settings, real=TrainedModel.search, **_):
        if self.settings.task == "translation":
            return real(self, inputs, *settings)
        return [[Hypothesis(x, -0.1 * n) for n, x in enumerate(CANDIDATES)] for _ in inputs]

    monkeypatch.setattr(Parser, "search", parse)
    monkeypatch.setattr(Parser, "log_probs", log_probs)
    monkeypatch.setattr(TrainedModel, "search", search)


def test_the_round_trip_prefers_the_sentence_that_parses_back(generator, run):
    command = ("generate", "--model", generator, "--format=jsonl", "--nbest=7")
    plain = json.loads(run(*command, stdin=SEES).out)
    assert plain["text"] == "The dog sees the cat." and "round_trip" not in plain
    checked = json.loads(run(*command, "--round-trip", stdin=SEES).out)
    assert [checked[x] for x in ("text", "round_trip", "doubtful")] == [CANDIDATES[1], 100, False]
    assert {x["text"] for x in checked["nbest"] if not x["doubtful"]} == {
        text for text in CANDIDATES if PARSES[text] == SEES
    }
    assert amrjax.load(generator).generate([SEES], round_trip=True) == [CANDIDATES[1]]


def test_a_penalty_prefers_the_first_sentence_with_the_negation(generator, run, tmp_path):
    penalty = "--config.search.negation_penalty=1"
    assert not run("export", "--model", generator, "--output", tmp_path / "model", penalty).failed
    for model, expected in [(generator, CANDIDATES[0]), (tmp_path / "model", CANDIDATES[2])]:
        assert amrjax.load(model).generate([corpus.GRAPHS[1], SEES]) == [expected, CANDIDATES[0]]


def test_an_explanation_names_what_the_parse_has_turned_or_added(generator):
    model = amrjax.load(generator)
    swapped, negated = model.explain([SEES] * 2, [CANDIDATES[0], CANDIDATES[2]], round_trip=True)
    assert swapped.doubtful and [x.text for x in swapped.turned] == ["see"]
    assert swapped.triples.turned == [("see", ":ARG0", "cat"), ("see", ":ARG1", "dog")]
    fields = json.loads(json.dumps(negated.to_dict()))
    assert fields["triples"] == {"lost": [], "added": [["see", ":polarity", "-"]], "turned": []}
    assert fields["added"] == [{"kind": "negation", "text": "not", "words": [3]}]


@pytest.mark.parametrize(("exchanged", "is_turned"), [(-4.0, True), (-6.0, False), (None, False)])
def test_a_garbled_parse_is_settled_by_the_parsers_probabilities(
    generator, monkeypatch, exchanged, is_turned
):
    def log_probs(self, sentences, graphs):
        is_seen = word_triples(read_graph(IS_SEEN))
        return [exchanged if word_triples(x) == is_seen else -7.0 for x in graphs]

    monkeypatch.setitem(PARSES, "Dogs see cats.", "(s / see-01 :ARG1 (d / dog :mod (c / cat)))")
    monkeypatch.setattr(Parser, "log_probs", log_probs)
    (found,) = amrjax.load(generator).explain([SEES], ["Dogs see cats."], round_trip=True)
    assert [(x.text, x.nodes) for x in found.turned] == [("see", (0, 1, 2))] * is_turned
    assert found.doubtful == is_turned


@pytest.mark.parametrize(("lost", "is_doubtful"), [(5, False), (6, True)])
def test_a_large_graph_is_doubtful_once_its_parse_has_lost_six_triples(
    generator, monkeypatch, lost, is_doubtful
):
    def graph(changed):
        roles = [":mod" if n < changed else ":ARG1" for n in range(12)]
        return f"(s / see-01 {' '.join(f'{x} (c{n} / cat)' for n, x in enumerate(roles))})"

    sentence = f"{'cat ' * 12}see"
    monkeypatch.setitem(PARSES, sentence, graph(lost))
    (found,) = amrjax.load(generator).explain([graph(0)], [sentence], round_trip=True)
    assert found.round_trip > 70 and found.doubtful == is_doubtful


@pytest.mark.parametrize(
    ("edit", "source", "expected"),
    [
        ("negate", "The cat saw the dog.", "The cat did not see the dog."),
        ("negate", "The cat sees the dog.", "The cat does not see the dog."),
        ("negate", "The cat did not see the dog.", "The cat saw the dog."),
        ("swap", "The cat sees the dog.", "The dog sees the cat."),
        ("paraphrase", "The cat sees the dog.", "The dog is seen by the cat."),
    ],
)
def test_a_result_shows_its_edit_in_the_tense_and_number_of_its_source(
    generator, edit, source, expected
):
    assert amrjax.load(generator).rewrite([source], edit) == [expected]


def test_a_line_that_fails_is_empty_and_says_why(generator, run):
    lines = ["It rains.", "", "🙂", "x" * 10_001, "The cat saw 3 dogs.", "The cat sees the dog."]
    command = ("rewrite", "--edit=swap", "--model", generator)
    failed, out, err = run(*command, "--nbest=2", stdin=corpus.lines(lines))
    assert failed and out.split("\n") == [""] * 10 + ["The dog sees the cat.", "", ""]
    causes = {1: "no predicate has two", 3: "no graph", 4: "10,001", 5: "lacks '3'"}
    *messages, summary = err.splitlines()
    assert summary == "Inputs without an answer: 1 of 6"
    texts = amrjax.load(generator).rewrite(lines, "swap")
    for (number, cause), line in zip(causes.items(), messages, strict=True):
        assert line.startswith(f"<stdin>:{number}: {'warning: ' * (number != 4)}") and cause in line
        assert cause in texts[number - 1].warnings[0]
    assert [bool(x.error) for x in texts] == [n == 3 for n in range(6)] and not texts[-1].warnings
    assert not run(*command, stdin=corpus.lines(lines[:3])).failed
    out = run(*command, "--format=jsonl", stdin=corpus.lines(lines)).out
    first, *_, last = map(json.loads, out.splitlines())
    assert (first["text"], first["graph"], first["round_trip"]) == ("", None, None)
    assert (last["id"], last["sentence"], last["round_trip"]) == ("6", lines[-1], 100)
    assert word_triples(read_graph(last["graph"])) == word_triples(read_graph(IS_SEEN))


def test_a_translator_without_graphs_parses_and_says_so(translator, run):
    _, out, err = run("translate", "--model", translator, stdin=corpus.ENGLISH[1])
    assert out == f"{corpus.GERMAN[1]}\n" and "Parsing the sentences with builtin://parser" in err


def test_a_users_edit_is_checked_too(generator, caplog):
    model, source = amrjax.load(generator), ["The cat sees the dog."]

    def negated_twice(graph):
        return amrjax.edits.negate(amrjax.edits.negate(graph))

    assert model.rewrite(source, amrjax.edits.swap) == ["The dog sees the cat."]
    assert model.rewrite(source, lambda x: amrjax.edits.replace_concept(x, "goat")) == [""]
    assert model.rewrite(source, negated_twice) == [""]
    assert "lacks the concept 'goat'" in caplog.text and "did not change the graph" in caplog.text
    with pytest.raises(TypeError, match="returned a NoneType"):
        model.rewrite(source, lambda _: None)
    with pytest.raises(amrjax.AmrjaxError, match="one of paraphrase, negate, swap"):
        model.rewrite(source, "reverse")
    with pytest.raises(amrjax.AmrjaxError, match="reads no tense"):
        model.rewrite(source, "past")
