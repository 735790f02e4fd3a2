"""On parses made up for the purpose."""

from types import SimpleNamespace

from amrjax.english.aligner import Aligner
from amrjax.english.omissions import match_strings
from amrjax.pipelines import flags
from tests import corpus


def turned(sentence):
    """By an edge head that takes what comes before a verb for its :ARG0."""

    def role_log_prob(parent, role, child):
        return 0.0 if (role == ":ARG0") == (child < parent) else -5.0

    graph = corpus.examples()[1].graph
    placed = match_strings(graph, sentence.split(), Aligner()).node_words
    return list(
        flags.swapped_arguments(graph, placed, SimpleNamespace(role_log_prob=role_log_prob))
    )


def test_swapped_arguments_are_turned_and_missing_ones_are_not():
    assert turned("the dog does not see the cat") == [("see", (":ARG0", ":ARG1"), (0, 2, 3))]
    assert turned("the cat does not see the dog") == turned("the dog does not see") == []
