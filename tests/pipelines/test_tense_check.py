from amrjax.decoding.results import Hypothesis
from amrjax.english.aligner import Aligner
from amrjax.formats.amr import read_graph
from amrjax.graphs.tenses import with_tense
from amrjax.pipelines.tense_check import check_tenses

BARE = read_graph("(w / walk-01 :ARG0 (b / boy))")
PAST = with_tense(BARE, "past")
WALKS, WALKED, WALK = "The boy walks.", "The boy walked.", "Boys walk."


class Tagger:
    def __init__(self):
        self.tagged = []

    def tag(self, sentences, words):
        self.tagged += sentences
        tenses = {"walks": ("present",), "walk": ("present",), "walked": ("past",)}
        pairs = zip(sentences, words, strict=True)
        return [[tenses.get(text[a:b], ()) for a, b in own] for text, own in pairs]


def best(graph, *texts):
    beam, tagger = [Hypothesis(x, -0.1 * n) for n, x in enumerate(texts)], Tagger()
    ((sentence,),) = check_tenses([graph], [beam], 1, tagger, Aligner())
    return sentence.text, sentence.warnings, tagger.tagged


def test_a_lower_sentence_with_the_tense_wins():
    assert best(PAST, WALKS, WALK, WALKED) == (WALKED, (), [WALKS, WALK, WALKED])


def test_a_tense_that_no_sentence_has_is_warned_of():
    warning = "the sentence does not seem to be in the past tense"
    assert best(PAST, WALKS, WALK)[:2] == (WALKS, (warning,))


def test_no_more_is_tagged_than_is_needed():
    assert best(PAST, WALKED, WALKS) == (WALKED, (), [WALKED])
    assert best(BARE, WALKS, WALKED) == (WALKS, (), [])
