import pytest

from amrjax.english.additions import find_additions
from amrjax.english.omissions import match_strings
from amrjax.english.tokens import words_of
from amrjax.english.wording import is_reworded
from amrjax.formats.amr import read_graph
from amrjax.graphs.differences import Differences, compare_with_parse
from amrjax.storage.catalogue import GENERATOR
from amrjax.storage.manifest import read_model_info

SALE = "(s / sell-01 :ARG0 (f / farmer) :ARG1 (h / sheep))"
TRIP = """(v / visit-01 :polarity - :ARG0 (p / person :quant 2000000 :mod (c / country :name
  (n / name :op1 "United" :op2 "States"))) :time (d / date-entity :month 3 :time "17:00"))"""


@pytest.mark.parametrize(
    ("graph", "text", "added"),
    [
        (SALE, "The farmer sold the sheep.", []),
        (SALE, "Farmers not only sell sheep.", []),
        (SALE, "However, the farmer sold one sheep.", []),
        (SALE, "The farmer didn't sell the sheep.", [("negation", "n't")]),
        (SALE, "The farmer sold 500 sheep to Obama.", [("number", "500"), ("name", "Obama")]),
        (SALE, "Zanele Dube sold twelve sheep.", [("name", "Zanele Dube"), ("number", "twelve")]),
        ("(p / possible-01 :ARG1 (g / go-02))", "We cannot go.", [("negation", "cannot")]),
        ("(p / possible-01 :polarity - :ARG1 (g / go-02))", "We cannot go.", []),
        ("(g / go-02 :polarity - :time (e / ever))", "We never go.", []),
        ("(h / hurt-01 :polarity -)", "He is unhurt.", []),
        ("(h / hurt-01 :polarity -)", "He is not unhurt.", [("negation", "not")]),
        (TRIP, "2 million Americans did not visit at 5 pm in March.", []),
        (TRIP, "Two million US people did not visit in March, never.", [("negation", "never")]),
    ],
)
def test_what_a_graph_cannot_account_for_is_added(graph, text, added):
    graph, words = read_graph(" ".join(graph.split())), words_of(text)
    vocabulary = read_model_info(GENERATOR).vocabulary
    matches = match_strings(graph, words, vocabulary.aligner)
    assert [x[:2] for x in find_additions(graph, words, matches, vocabulary)] == added


def person(name):
    return f'({name[0].lower()} / person :name ({name[0].lower()}2 / name :op1 "{name}"))'


@pytest.mark.parametrize(
    ("graph", "parse", "expected"),
    [
        (SALE, "(x / sell-02 :ARG1 (y / sheep) :ARG0 (z / farmer))", ([], [], [])),
        (
            SALE,
            "(s / sell-01 :polarity - :ARG0 (f / farmer))",
            ([("sell", ":ARG1", "sheep")], [("sell", ":polarity", "-")], []),
        ),
        (
            f"(s / see-01 :ARG0 {person('Ann')} :ARG1 {person('Bo')})",
            f"(s / see-01 :ARG0 {person('Bo')} :ARG1 {person('Ann')})",
            ([], [], [("see", ":ARG0", "Ann"), ("see", ":ARG1", "Bo")]),
        ),
        (
            "(s / see-01 :ARG0 (m / man :mod (o / old)) :ARG1 (n / man :mod (y / young)))",
            "(s / see-01 :ARG1 (m / man :mod (o / old)) :ARG0 (n / man :mod (y / young)))",
            ([], [], [("see", ":ARG0", "man (old)"), ("see", ":ARG1", "man (young)")]),
        ),
        (
            "(d / dog :poss (b / boy))",
            "(d / dog :poss-of (b / boy))",
            ([], [], [("dog", ":poss", "boy")]),
        ),
    ],
)
def test_the_triples_in_which_a_parse_differs_are_named(graph, parse, expected):
    assert compare_with_parse(read_graph(graph), read_graph(parse)) == Differences(*expected)


@pytest.mark.parametrize(
    ("text", "reworded"),
    [
        ("a farmer doesn't sell sheep", False),
        ("The farmer will not sell the sheep!", False),
        ("The sheep were not sold by the farmer.", True),
    ],
)
def test_a_paraphrase_changes_more_than_case_punctuation_articles_and_tense(text, reworded):
    assert is_reworded(words_of("The farmer did not sell the sheep."), words_of(text)) == reworded
