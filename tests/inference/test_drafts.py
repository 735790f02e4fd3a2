"""The drafts that guide rewriting. `_` is a gap, and `?` follows a loose word."""

import penman
import pytest

import amrjax
from amrjax.alignment.aligner import Aligner
from amrjax.faithfulness import wording
from amrjax.faithfulness.strings import match_strings
from amrjax.formats.amr import read_graph
from amrjax.graphs.tokens import words_of
from amrjax.inference.rewriting.draft import GAP, Word, distance, draft_of
from amrjax.inference.rewriting.edit_drafts import draft_for_edit
from amrjax.inference.rewriting.paraphrase_drafts import drafts_for_paraphrase
from amrjax.inference.rewriting.phrases import Phrases

SEES = "(s / see-01 :ARG0 (c / cat) :ARG1 (d / dog))"
HE_SEES = "(s / see-01 :ARG0 (h / he) :ARG1 (d / dog :mod (o / old)))"
RAINS = "(r / rain-01)"
DOES_NOT_SEE = "(s / see-01 :polarity - :ARG0 (c / cat) :ARG1 (d / dog))"


def source_and_phrases(sentence, text):
    graph, words = read_graph(text), words_of(sentence)
    phrases = Phrases(graph, words, match_strings(graph, words, Aligner()).node_words)
    return draft_of(sentence, phrases.starts_with_name), phrases


def shown(draft):
    words = (x for x in draft if x.text or x == GAP)
    return " ".join("_" if x == GAP else x.text + "?" * (x == x.loosened()) for x in words)


@pytest.mark.parametrize(
    ("edit", "sentence", "graph", "expected"),
    [
        ("negate", "The cats saw a dog.", SEES, "the cats did not _ a dog ."),
        ("negate", "The cat sees dogs", SEES, "the cat does not _ dogs"),
        ("negate", "Cats have been seeing dogs", SEES, "cats have not been seeing dogs"),
        ("negate", "Did the cat see it?", SEES, "did n't the cat see it ?"),
        ("negate", "Will cats see it?", SEES, "wo n't cats see it ?"),
        ("negate", "Can he see it?", f"(p / possible-01 :ARG1 {HE_SEES})", "can he not see it ?"),
        ("negate", "Shall Tom see it?", SEES, "shall? Tom? see? it? ??"),
        (
            "negate",
            "He cannot see it",
            f"(p / possible-01 :polarity - :ARG1 {HE_SEES})",
            "he can see it",
        ),
        (
            "swap",
            "Can you see me?",
            "(s / see-01 :ARG0 (y / you) :ARG1 (i / i))",
            "can I see you ?",
        ),
        ("negate", "Let's see dogs", SEES, "let 's not see dogs"),
        ("negate", "Nobody saw it", "(s / see-01 :ARG0 (n / nobody))", "somebody saw it"),
        ("negate", "The cat's friend saw it", SEES, "the cat 's friend did not _ it"),
        ("negate", "The cat didn't see dogs", DOES_NOT_SEE, "the cat _ dogs"),
        ("negate", "The cat won't see dogs", DOES_NOT_SEE, "the cat will see dogs"),
        ("swap", "The cats saw a dog.", SEES, "a dog saw the cats ."),
        ("swap", "He is seeing my old dogs", HE_SEES, "my old dogs is? seeing him"),
        ("drop_modifier", "He saw an old dog", HE_SEES, "he saw an? dog"),
        ("refocus", "Cats see dogs", SEES, "cats? see? dogs?"),
    ],
)
def test_a_draft_keeps_the_words_that_the_edit_leaves_alone(edit, sentence, graph, expected):
    edited = read_graph(penman.encode(getattr(amrjax.edits, edit)(penman.decode(graph))))
    assert shown(draft_for_edit(*source_and_phrases(sentence, graph), edited)) == expected


@pytest.mark.parametrize(
    ("sentence", "graph", "expected"),
    [
        ("The cat saw two dogs.", SEES, ["two dogs were _ by the cat ."]),
        ("He is seeing an old dog", HE_SEES, ["an old dog is being _ by him"]),
        ("Cats do not see the dog", DOES_NOT_SEE, ["the dog is not _ by cats"]),
        ("Cats have never seen the dog", DOES_NOT_SEE, ["the dog has never been _ by cats"]),
        ("Cats will see dogs", SEES, ["dogs will be _ by cats"]),
        ("He must have seen dogs", HE_SEES, ["dogs must have been _ by him"]),
        ("Do cats see dogs?", SEES, []),
        ("Neither of the cats saw dogs", SEES, []),
        ("Cats see dogs and run", SEES, []),
        ("We left, although it rained.", RAINS, ["although it rained , we left ."]),
        ("It is wet, but warm.", RAINS, []),
        ("Cats saw dogs, but did not run", SEES, []),
        (
            "He saw 37 sheep",
            "(s / see-01 :ARG0 (h / he) :ARG1 (p / sheep :quant 37))",
            ["37 sheep were _ by him"],
        ),
        ("Sadly, it rained.", RAINS, ["it rained , sadly ."]),
        ("It rained, so we left.", RAINS, ["because it rained , we left ."]),
        (
            "He said it will rain today",
            "(s / say-01 :ARG0 (h / he) :ARG1 (r / rain-01 :time (t / today)))",
            [],
        ),
        (
            "He wants to run today",
            "(w / want-01 :ARG0 (h / he) :ARG1 (r / run-02 :ARG0 h :time (t / today)))",
            ["today ,? he wants to run"],
        ),
        ("I have dogs", "(h / have-03 :ARG0 (i / i) :ARG1 (d / dog))", []),
        (
            "Ann left after dinner.",
            '(l / leave-11 :ARG0 (p / person :name (n / name :op1 "Ann"))'
            " :time (a / after :op1 (d / dinner)))",
            ["after dinner ,? Ann left ."],
        ),
        (
            "If you run, you win.",
            "(w / win-01 :ARG0 (y / you) :condition (r / run-02 :ARG0 y))",
            ["you win ,? if you run ."],
        ),
        (
            "Give me salt and pepper",
            "(g / give-01 :ARG1 (a / and :op1 (s / salt) :op2 (p / pepper)) :ARG2 (i / i))",
            ["give salt and pepper to? me", "give me pepper and salt"],
        ),
    ],
)
def test_a_paraphrase_has_a_draft_for_each_other_order(sentence, graph, expected):
    assert [*map(shown, drafts_for_paraphrase(*source_and_phrases(sentence, graph)))] == expected


@pytest.mark.parametrize(
    ("text", "edits"),
    [
        ("He doesn't see a cat.", 0),
        ("He does not go, cat", 0),
        ("He did not see a big cat", 2),
        ("He does not cat", 1),
    ],
)
def test_only_firm_words_count_towards_the_distance_from_a_draft(text, edits):
    draft = [*map(Word, ["he", "does", "not"]), GAP, Word("an").loosened(), Word("cat")]
    assert distance(draft, words_of(text)) == edits


@pytest.mark.parametrize(("verb", "expected"), [("seen", True), ("sold", True), ("saw", False)])
def test_a_passive_needs_a_participle(verb, expected):
    assert wording.has_participle_before_by(words_of(f"It was {verb} by me")) == expected


@pytest.mark.parametrize(
    ("text", "is_safe"),
    [
        ("We must lock the doors quickly.", True),
        ("We have to quickly lock the doors.", True),
        ("We must lock the door quickly.", False),
        ("We must lock our doors quickly.", False),
        ("We must the doors lock quickly.", False),
        ("We have to lock the big doors quickly.", False),
    ],
)
def test_a_paraphrase_without_a_draft_may_only_replace_words(text, is_safe):
    source = words_of("We have to lock the doors quickly.")
    assert wording.only_replaces_words(source, words_of(text)) == is_safe
