"""From a training graph to an anchored target, and from a decoder's graph to its constants."""

import dataclasses
import random

import pytest

from amrjax.decoding.results import WrittenGraph
from amrjax.english.anchoring import anchor_graph
from amrjax.english.anchors import Anchors
from amrjax.english.placing import place_constants
from amrjax.formats.amr import read_graph
from amrjax.formats.penman_writer import to_penman
from amrjax.graphs.graph_tokens import ABOVE, from_tokens, to_tokens
from amrjax.pipelines.parse_reading import read_parse, with_grammar
from amrjax.storage.manifest import read_model_info


@pytest.fixture(scope="module")
def vocabulary():
    own = read_model_info("builtin://parser").vocabulary
    return dataclasses.replace(own, target_symbols=(*own.target_symbols, ABOVE))


def as_the_decoder_writes(graph):
    """Reads PENMAN in which a constant in angle brackets is a value that is pointed at."""
    read = read_graph(graph.replace("<", '"<').replace(">", '>"'))
    values = {n for n, label in enumerate(read.nodes) if label.startswith("<")}
    nodes = tuple(label.strip("<>") for label in read.nodes)
    return type(read)(nodes, read.edges, read.literals, read.quoted - values)


PAIRS = [
    ("It cost 4.7 million.", "(c / cost-01 :ARG2 4700000)", "4.7 million"),
    ("Six came.", "(c / come-01 :quant 6)", "Six"),
    ("It ends in June.", "(e / end-01 :time (d / date-entity :month 6))", "June"),
    ("On 17/09/2031.", "(d / date-entity :day 17 :month 9 :year 2031)", "17/09/2031"),
    ("At 2:10pm.", '(d / date-entity :time "14:10")', "2:10pm"),
    ("It is £40.", "(m / monetary-quantity :quant 40 :unit (p / pound))", "£40"),
    (
        "About $3m.",
        "(m / monetary-quantity :quant (a / about :op1 3000000) :unit (d / dollar))",
        "$3m",
    ),
    ("Up 3.5%.", "(p / percentage-entity :value 3.5)", "3.5%"),
    ("See www.example.org/a.", '(u / url-entity :value "www.example.org/a")', "www.example.org/a"),
    ("北京 sings.", '(p / person :name (n / name :op1 "北京"))', "BeiJing"),
    ("A French cat.", '(c / country :name (n / name :op1 "France"))', "France"),
    ("Go for a year!", "(g / go-02 :mode imperative :quant 1)", "imperative"),
]


@pytest.mark.parametrize(("sentence", "graph", "written"), PAIRS)
def test_a_target_copies_the_sentence_and_code_writes_the_graph_back(
    vocabulary, sentence, graph, written
):
    anchors = Anchors.of(sentence, vocabulary)
    target, contradicts = anchor_graph(read_graph(graph), anchors)
    tokens = to_tokens(target, anchored=True)
    assert not contradicts and written in [token.text for token in tokens]
    assert to_penman(place_constants(from_tokens(tokens, True), anchors).graph) == graph


@pytest.mark.parametrize(
    ("sentence", "graph"),
    [
        ("It cost 60 million.", "(c / cost-01 :ARG2 6000000)"),
        ("It cost 60 million.", "(c / cost-01)"),
        ("Heizler sings.", '(p / person :name (n / name :op1 "Smith"))'),
    ],
)
def test_a_graph_with_another_value_or_name_contradicts_its_sentence(vocabulary, sentence, graph):
    assert anchor_graph(read_graph(graph), Anchors.of(sentence, vocabulary)).contradicts


@pytest.mark.parametrize(
    ("sentence", "written", "expected"),
    [
        (
            "£40 or $5.",
            "(o / or :op1 (m / monetary-quantity :quant <£40> :unit (d / dollar))"
            " :op2 (m2 / monetary-quantity :quant <$5> :unit d))",
            "(o / or :op1 (m / monetary-quantity :quant 40 :unit (p / pound))"
            " :op2 (m2 / monetary-quantity :quant 5 :unit (d / dollar)))",
        ),
        (
            "Up 3%.",
            "(r / rise-01 :ARG2 <3%>)",
            "(r / rise-01 :ARG2 (p / percentage-entity :value 3))",
        ),
        (
            "Mail a@b.org.",
            "(m / mail-01 :ARG2 (u / url-entity :value <a@b.org>))",
            "(m / mail-01 :ARG2 (e / email-address-entity :value a@b.org))",
        ),
        (
            "On 17/09/2031.",
            "(d / date-entity :day <17/09/2031>)",
            "(d / date-entity :day 17 :month 9 :year 2031)",
        ),
        (
            "In 3 years, 3 to 4 million.",
            "(b / between :op1 <3> :op2 <4 million> :time (t / temporal-quantity :quant <3>"
            " :unit (y / year)))",
            "(b / between :op1 3000000 :op2 4000000 :time (t / temporal-quantity :quant 3"
            " :unit (y / year)))",
        ),
        (
            "In a year, 1 to 2 million.",
            "(t / temporal-quantity :quant <1> :unit (y / year)"
            " :mod (b / between :op1 <1> :op2 <2 million>))",
            "(t / temporal-quantity :quant 1 :unit (y / year)"
            " :mod (b / between :op1 1000000 :op2 2000000))",
        ),
        (
            "$500 Mexican pesos.",
            "(m / monetary-quantity :quant <$500> :unit (p / peso))",
            "(m / monetary-quantity :quant 500 :unit (p / peso))",
        ),
        (
            "£40 or $90.",
            "(m / monetary-quantity :quant (o / or :op1 <£40> :op2 <$90>))",
            "(m / monetary-quantity :quant (o / or :op1 40"
            " :op2 (m2 / monetary-quantity :quant 90 :unit (d / dollar))) :unit (p / pound))",
        ),
        (
            "£40, $5.",
            "(m / monetary-quantity :quant <£40> :unit <$5>)",
            "(m / monetary-quantity :quant 40"
            " :unit (m2 / monetary-quantity :quant 5 :unit (d / dollar)) :unit (p / pound))",
        ),
        ("6.2 million cats.", '(c / cat :quant "6.2 million")', "(c / cat :quant 6200000)"),
        ("It sees.", "(s / see-01 :ARG0 s)", "(s / see-01)"),
    ],
)
def test_code_gives_a_value_its_entity_wherever_the_decoder_puts_it(
    vocabulary, sentence, written, expected
):
    placed = place_constants(as_the_decoder_writes(written), Anchors.of(sentence, vocabulary))
    assert to_penman(placed.graph).replace('"', "") == expected


def parse_of(vocabulary, sentence, written):
    graph = WrittenGraph(as_the_decoder_writes(written), 0.0, False)
    return read_parse(graph, Anchors.of(sentence, vocabulary), vocabulary).hypothesis


def test_each_node_has_its_characters_and_its_words_grammar(vocabulary):
    sentence = " The  farmer did not pay Zoe\u0308 Lind £40."
    parse = parse_of(
        vocabulary,
        sentence,
        '(p / pay-01 :polarity - :ARG0 (f / farmer) :ARG2 (x / person :name (n / name :op1 "Zoe"'
        ' :op2 "Lind")) :ARG1 (m / monetary-quantity :quant <£40>))',
    )
    words = {name: sentence[a:b] for name, (a, b) in parse.spans.items()}
    name = "Zoe\u0308 Lind"
    assert words == {"p": "pay", "f": "farmer", "p2": name, "n": name, "m": "£40", "p3": "£40"}
    assert '"Zoe\u0308"' in parse.text and parse.warnings == ()
    tagged = with_grammar(parse, {parse.spans["p"]: ("past",), (30, 34): ("singular",)})
    assert tagged.grammar == {"p": ("past",), "p2": ("singular",)}


def test_what_is_missing_or_invented_is_warned_of(vocabulary):
    written = "(s / sell-01 :ARG0 (f / farmer) :time (t / tomorrow))"
    parse = parse_of(vocabulary, "The farmer did not sell Amara 37 of his goats.", written)
    assert set(parse.warnings) == {
        "the graph lacks the value '37'",
        "the graph lacks the name 'Amara'",
        "the graph lacks the negation 'not'",
        "the graph lacks the word 'goats'",
        "the sentence has no word for the concept 'tomorrow'",
    }


@pytest.mark.parametrize(
    ("sentence", "written", "warning"),
    [
        ("It is £40.", '(m / monetary-quantity :quant "40")', "lacks the value '£40'"),
        ("Ann Lee met Bo Day.", '(n / name :op1 "Ann" :op2 "Day")', "for the name 'Ann Day'"),
        ("Bo.", '(a / and :op1 "Bo" :op2 "Bo" :op3 "Bo")', "for the repeated name 'Bo'"),
    ],
)
def test_a_part_of_a_value_and_a_mixed_or_repeated_name_are_warned_of(
    vocabulary, sentence, written, warning
):
    assert warning in " ".join(parse_of(vocabulary, sentence, written).warnings)


def test_a_name_and_its_bearer_have_all_its_words(vocabulary):
    written = '(b / bank :name (n / name :op1 "Bank" :op2 "of" :op3 "England"))'
    assert parse_of(vocabulary, "A Bank of England", written).spans == {"b": (2, 17), "n": (2, 17)}


def test_an_ambiguous_date_is_warned_of(vocabulary):
    parse = parse_of(vocabulary, "On 03/04/2031.", "(d / date-entity :day <03/04/2031>)")
    assert ":month 3" in parse.text and "03/04/2031" in parse.warnings[0]


@pytest.mark.parametrize(
    ("graph", "reference"),
    [
        (':ARG0 (p / person :name (n / name :op1 "Bo")) :ARG2 p', ["Bo"]),
        (":ARG0 (p / person :ARG0-of (t / teach-01)) :ARG2 p", ["teach", "-01", "<above>"]),
        (":ARG0 (p / person) :ARG2 p", ["person", "<next>"]),
    ],
)
def test_a_reentrancy_tells_two_people_apart(graph, reference):
    text = f'(g / give-01 :ARG1 (q / person :name (m / name :op1 "Al")) {graph})'
    tokens = to_tokens(read := read_graph(text), anchored=True)
    assert [x.text for x in tokens[-len(reference) - 1 :]] == ["<again>", *reference]
    assert to_penman(from_tokens(tokens, anchored=True)) == to_penman(read)


def test_any_text_has_anchors_that_lie_within_it(vocabulary):
    chance = random.Random(0)
    parts = [*"a1 .-/:$%'é\u0301北🙂\u200b\t", "Ann", " two ", "5pm", "www.a.org", "1,000"]
    for _ in range(300):
        text = "".join(chance.choices(parts, k=chance.randrange(1, 12)))
        anchors = Anchors.of(text, vocabulary)
        assert all(
            a < b <= c
            for (a, b), (c, _) in zip(
                anchors.tokens, [*anchors.tokens[1:], (len(text), 0)], strict=False
            )
        )
        assert anchors.required <= anchors.words.keys() | anchors.values.keys()
