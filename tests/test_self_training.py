from amrjax.english.steering import PlainSentence, Predicate
from amrjax.storage.catalogue import SMALL_GENERATOR, SMALL_PARSER
from amrjax.workflows.self_training import self_train
from tests import corpus


def test_a_parse_becomes_a_training_pair_unless_it_lacks_a_labelled_predicate():
    text, rain = "The farmer sold 37 sheep to Amara.", Predicate("rain-01", (0, 3), {})
    sentences = [PlainSentence("kept", text), PlainSentence("no node at its word", text, rain)]
    (pair,) = self_train(SMALL_PARSER, SMALL_GENERATOR, sentences)
    (example,) = corpus.examples(pair.to_penman())
    assert (example.id, example.target) == ("kept", text) and "37" in example.graph.nodes
