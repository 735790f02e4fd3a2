import random

import pytest

from amrjax.english.aligner import Aligner
from amrjax.english.exchanging import exchange
from amrjax.english.gap_places import GapPlaces
from amrjax.english.gaps import Gapped, restore_characters
from amrjax.features.views import random_view
from amrjax.formats.amr import read_graph
from amrjax.pipelines.explanation import example_with_text

SELL = "(s / sell-01 {} :ARG0 (f / farmer :mod (o / old)) :ARG1 (s2 / sheep :quant 37))"


def aligned(graph, text):
    return Aligner().align(example_with_text(read_graph(graph), text))


@pytest.mark.parametrize(
    ("modifiers", "text", "expected"),
    [
        ("", "The old farmer sold 37 sheep.", ["sold"]),
        (":polarity -", "The old farmer hasn't sold 37 sheep.", ["hasn't sold"]),
        (":time (a / always)", "The old farmer will always sell 37 sheep.", ["will always sell"]),
        (":polarity (a / amr-unknown)", "Did the old farmer sell 37 sheep?", ["Did", "sell"]),
    ],
)
def test_a_verb_group_has_its_auxiliaries_and_its_negation(modifiers, text, expected):
    places = GapPlaces(aligned(SELL.format(modifiers), text))
    assert places.gapped(places.verb_group(0)).removed == expected


def test_a_phrase_has_its_article_and_its_modifiers():
    places = GapPlaces(aligned(SELL.format(""), "Then the old farmer sold 37 sheep."))
    phrases = [places.gapped(places.phrase(x)).removed for x in places.arguments(0)]
    assert phrases == [["the old farmer"], ["37 sheep"]]


@pytest.mark.parametrize(
    ("gaps", "output", "expected"),
    [
        ([(5, 9)], "#1 does not owe", "Anna does not owe Tom  £20 (p < 1)."),
        ([(0, 4), (10, 13)], "#1 Tom #2 Anna", "Tom owes Anna  £20 (p < 1)."),
        ([(10, 13)], "#1", "Anna owes  £20 (p < 1)."),
        ([(0, 4)], "#1", "owes Tom  £20 (p < 1)."),
        ([(4, 4)], "#1 Ruiz", "Anna Ruiz owes Tom  £20 (p < 1)."),
        ([(4, 4)], "#1 's son", "Anna's son owes Tom  £20 (p < 1)."),
        ([(4, 4)], "#1", "Anna owes Tom  £20 (p < 1)."),
    ],
)
def test_only_the_gaps_change(gaps, output, expected):
    gapped = Gapped("Anna owes Tom  £20 (p < 1).", tuple(gaps))
    assert gapped.filled(gapped.fillings(output)) == expected


@pytest.mark.parametrize("output", ["#1 a", "#2 a #1 b", "Well #1 a #2 b", "#1 a #2 b #3"])
def test_an_output_that_does_not_fill_each_gap_once_is_refused(output):
    assert Gapped("a b c", ((0, 1), (4, 5))).fillings(output) is None


def test_a_filling_gets_the_sentences_own_characters():
    gapped, respell = Gapped("Łukasz’s dog left", ((0, 17),)), str.maketrans("Ł’", "L'")
    restored = restore_characters(["Lukasz's dog didn't"], gapped, lambda x: x.translate(respell))
    assert restored == ["Łukasz’s dog didn’t"]


def test_each_view_of_a_pair_has_the_whole_sentence():
    example = aligned(SELL.format(":polarity -"), "The old farmer didn't sell 37 sheep, I hear.")
    graph = example.graph.with_grammar({0: ("past",), 2: ("singular", "definite")})
    example, generator = example.__class__(**vars(example) | {"graph": graph}), random.Random(0)
    views = [random_view(example, generator) for _ in range(300)]
    for view in (x for x in views if x.context):
        fillings = Gapped("", ((0, 0),) * (len(view.context) - 1)).fillings(view.target)
        pairs = zip(view.context, [*fillings, ""], strict=True)
        assert "".join(map("".join, pairs)) == example.target
        for token, node in view.links:
            assert (example.words().index(view.words()[token]), node) in example.links
    assert {(bool(x.context), bool(x.graph.grammar)) for x in views} >= {
        (False, False),
        (False, True),
        (True, True),
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("An owl ate the bone.", "A bone ate the owl."),
        ("Owls ate bones.", "Bones ate owls."),
        ("Owls ate the bone.", None),
        ("The owl ate the bone of an owl.", None),
    ],
)
def test_nouns_of_one_number_are_exchanged_in_graph_and_text(text, expected):
    graph = read_graph("(e / eat-01 :ARG0 (o / owl) :ARG1 (b / bone))")
    pair = exchange(graph, text, [], random.Random(0))
    assert (pair and (pair[0].nodes, pair[1])) == (
        expected and (("eat-01", "bone", "owl"), expected)
    )


def test_a_new_name_or_number_is_the_same_in_graph_and_text():
    graph = read_graph('(s / sheep :quant 1500 :poss (p / person :name (n / name :op1 "Ann")))')
    pairs = [exchange(graph, "Ann's 1,500 sheep", ["Bo"], random.Random(n)) for n in range(20)]
    for new, text in filter(None, pairs):
        assert text == f"{new.nodes[-1]}'s {int(new.nodes[1]):,} sheep"
    assert any(x and x[0].nodes[-1] == "Bo" and x[0].nodes[1] != "1500" for x in pairs)
