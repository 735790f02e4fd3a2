"""The built-in weights still do their job. Each bar is far under the score that they get."""

from pathlib import Path

import penman
import pytest
import sacrebleu

import amrjax
from amrjax.evaluation.smatch import smatch
from amrjax.formats.amr import read_graph
from amrjax.storage.catalogue import BUILT_IN
from tests import corpus

EXAMPLES = corpus.examples(Path(__file__).with_name("everyday.amr").read_text("utf-8"))
GRAPHS = penman.load(Path(__file__).with_name("everyday.amr"), encoding="utf-8")
SENTENCES = [example.target for example in EXAMPLES]


def in_threes(function, inputs):
    """Small jobs run the programs that the README's examples compile."""
    return [x for start in range(0, len(inputs), 3) for x in function(inputs[start : start + 3])]


def test_the_parser():
    parses = in_threes(amrjax.parse, SENTENCES)
    parsed = [read_graph(penman.encode(penman.Graph(x.triples))) for x in parses]
    score = smatch(parsed, [x.graph for x in EXAMPLES], breakdown=False)["smatch"]
    assert len(parsed) == 30 and score > 75


def test_the_generator():
    texts = in_threes(amrjax.generate, GRAPHS)
    assert len(texts) == 30 and sacrebleu.corpus_chrf(texts, [SENTENCES], word_order=2).score > 55


def test_the_generator_writes_the_tense_that_it_is_asked_for():
    graph = "(s / sell-01 :ARG0 (w / woman) :ARG1 (h / house))"
    for tense, verb in [("past", " sold "), ("future", " will sell ")]:
        assert verb in amrjax.generate([graph], tense=tense)[0]


@pytest.mark.large_models
def test_the_large_models_parse_and_generate():
    sentence = "The farmer sold 37 sheep to Amara."
    (graph,) = amrjax.parse([sentence])
    rows = {(x.meaning, x.dependent_text) for x in graph.relations()}
    assert rows >= {("agent", "farmer"), ("patient", "sheep"), ("goal", "Amara")}
    texts = amrjax.generate([graph, amrjax.edits.negate(graph)])
    assert texts == [sentence, "The farmer did not sell 37 sheep to Amara."]


def test_the_adapters_fit_in_40_megabytes():
    sizes = [path.stat().st_size for path in BUILT_IN.glob("*/weights.safetensors")]
    assert len(sizes) == 4 and sum(sizes) < 40e6
