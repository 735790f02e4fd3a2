"""On a model that knows the test corpus by heart."""

import json

import pytest

import amrjax
from amrjax.decoding.results import Hypothesis
from amrjax.storage.trained_model import TrainedModel
from tests import corpus


def test_a_right_sentence_has_its_alignment_and_arcs_and_no_flags(generator, run):
    out = run("generate", "--model", generator, "--explain", stdin=corpus.PENMAN).out
    found = [json.loads(line) for line in out.splitlines()]
    assert [(x["text"], x["dropped"], x["turned"]) for x in found] == [
        (text, [], []) for text in corpus.ENGLISH
    ]
    words, nodes = found[0]["words"], found[0]["nodes"]
    aligned = [(words[word], nodes[node]) for word, node in found[0]["alignment"]]
    assert aligned == [("boy", "boy"), ("wants", "want-01"), ("go", "go-02")]
    arcs = {(words[parent], role, words[child]) for parent, role, child in found[0]["arcs"]}
    assert arcs == {("wants", ":ARG0", "boy"), ("wants", ":ARG1", "go"), ("go", ":ARG0", "boy")}


def test_given_sentences_are_checked(generator):
    model, graphs = amrjax.load(generator), [corpus.GRAPHS[n] for n in (1, 5, 3)]
    texts = ["The cat does see the dog.", "The baker sold cakes.", ""]
    negated, short, empty = model.explain(graphs, texts)
    assert [x.kind for x in negated.dropped] == ["negation"]
    assert [x.text for x in short.dropped] == ["old", "12"]
    assert [x.text for x in empty.dropped] == ["sing", "Zoë"]
    with pytest.raises(amrjax.InputError, match="2 sentences for 3 graphs"):
        model.explain(graphs, texts[:2])
    with pytest.raises(amrjax.InputError, match=r"sentences\[0\].*not UTF-8"):
        model.explain(graphs[:1], ["\ud800"])


def test_reranking_charges_for_each_fault(generator, run, monkeypatch):
    texts = ["The cat does see.", "The cat does see the dog.", corpus.ENGLISH[1]]
    beam = [Hypothesis(text, -n / 2) for n, text in enumerate(texts)]
    monkeypatch.setattr(TrainedModel, "search", lambda _, x, *__, **___: [beam] * len(x))
    command = ("generate", "--model", generator, "--format=jsonl", "--nbest=3")
    for flag, order, scores in [
        ("--no-rerank", 1, [0, -0.5, -1]),
        ("--rerank", -1, [-1, -1.5, -2]),
    ]:
        found = json.loads(run(*command, flag, stdin=corpus.GRAPHS[1]).out)["nbest"]
        assert [x["text"] for x in found] == texts[::order]
        assert [x["score"] for x in found] == scores


def test_unseen_names_and_numbers_come_out_as_written(generator):
    graphs = [corpus.GRAPHS[3].replace("Zoë", "Ůq"), corpus.GRAPHS[5].replace("12", "4,907")]
    name, number = amrjax.load(generator).generate(graphs)
    assert "Ůq" in name and "4,907" in number
