"""A parse's rows. The graphs are given, and the aligner finds their words."""

import io

import pandas
import pytest

import amrjax
from amrjax.decoding.results import WrittenGraph
from amrjax.english.anchors import Anchors
from amrjax.formats.spreadsheet import csv_line
from amrjax.pipelines.parse_reading import read_parse
from amrjax.pipelines.results import Result
from amrjax.storage.manifest import read_model_info
from tests import corpus
from tests.english.test_anchoring import as_the_decoder_writes


def relations(sentence, written):
    vocabulary = read_model_info("builtin://parser").vocabulary
    graph = WrittenGraph(as_the_decoder_writes(written), 0.0, False)
    parse = read_parse(graph, Anchors.of(sentence, vocabulary), vocabulary).hypothesis
    return amrjax.Parse.of(Result("1", sentence, [parse])).relations()


def test_a_name_a_date_and_an_amount_are_each_one_dependent():
    sentence = "On 3 May 2031, Ann Lee did not sell 37 sheep to Bo and Al for about 40 euros."
    rows = relations(
        sentence,
        '(s / sell-01 :polarity - :ARG0 (p / person :name (n / name :op1 "Ann" :op2 "Lee"))'
        " :ARG1 (h / sheep :quant <37>)"
        ' :ARG2 (a / and :op1 (b / person :name (n2 / name :op1 "Bo"))'
        ' :op2 (c / person :name (n3 / name :op1 "Al")))'
        " :ARG3 (m / monetary-quantity :quant (t / about :op1 <40>) :unit (e / euro))"
        " :time (d / date-entity :day <3> :month <May> :year <2031>))",
    )
    assert [(x.head_text, x.meaning, x.dependent_text, x.negated) for x in rows] == [
        ("sell", "negation", "not", True),
        ("sell", "agent", "Ann Lee", True),
        ("sell", "patient", "sheep", True),
        ("sell", "goal", "Bo and Al", True),
        ("sell", "price paid", "about 40 euros", True),
        ("sell", "time", "3 May 2031", True),
        ("sheep", "quantity", "37", False),
        ("and", "operand", "Bo", False),
        ("and", "operand", "Al", False),
    ]
    assert all(sentence[slice(*x.dependent_span)] == x.dependent_text for x in rows)


def test_an_edge_inside_a_word_has_no_row():
    rows = relations("A farmer sang.", "(s / sing-01 :ARG0 (p / person :ARG0-of (f / farm-01)))")
    assert [(x.head_text, x.dependent_text) for x in rows] == [("sang", "farmer")]


def test_an_inverse_role_is_turned_round_and_has_its_frames_meaning():
    (row,) = relations("the shop that it was taken from", "(s / shop :ARG2-of (t / take-01))")
    assert row[:6] == ("take-01", "taken", ":ARG2", "source", "shop", "shop")


@pytest.mark.parametrize(
    ("frame", "negated", "modality"),
    [
        ("(s / sell-01 {})", False, ""),
        ("(p / possible-01 :ARG1 (s / sell-01 {}))", False, "possible"),
        ("(s / sell-01 {} :ARG1-of (p / possible-01 :polarity -))", False, "not possible"),
        (
            "(t / say-01 :ARG1 (w / want-01 :ARG1 (a / and :op1 (s / sell-01 {}))))",
            False,
            "say, want",
        ),
        ("(g / go-02 :condition (s / sell-01 {}))", False, "conditional, condition"),
        ("(s / sell-01 {} :polarity (a / amr-unknown))", False, "question"),
        ("(c / contrast-01 :ARG1 (s / sell-01 {} :ARG1-of (q / quick-02)))", False, ""),
        ("(s / sell-01 {} :mod (a / almost))", False, "almost"),
        ("(p / probable :polarity - :domain (s / sell-01 {}))", False, "not probable"),
        ("(g / go-02 :concession (e / even-if :op1 (s / sell-01 {})))", False, "even-if"),
        ("(s / sell-01 {} :ARG1-of (a / allege-01))", False, "allege"),
        ("(s / sell-01 {} :time (n / never))", True, ""),
        ("(s / sell-01 {} :ARG0 (a / and :op1 (b / boy :polarity -)))", True, ""),
        ("(s / sell-01 {} :ARG0 (n / nobody))", True, ""),
        ("(s / sell-01 {} :ARG0 (f / farmer :polarity -))", True, ""),
    ],
)
def test_a_sale_that_is_not_asserted_is_marked(frame, negated, modality):
    rows = relations("sell sheep", frame.format(":ARG1 (h / sheep)"))
    assert {(x.negated, x.modality) for x in rows if x.head == "sell-01"} == {(negated, modality)}


def test_the_command_prints_pythons_rows_and_keeps_every_input(stored_parser, run):
    lines = [corpus.ENGLISH[0], "", "x" * 10_001]
    result = run("parse", "--model", stored_parser, "--format=relations", stdin=corpus.lines(lines))
    table = pandas.read_csv(io.StringIO(result.out))
    rows = pandas.DataFrame(amrjax.load(stored_parser).parse(lines[:1])[0].relations())
    assert result.failed and table["id"].tolist() == [1, 1, 1, 2, 3]
    assert table.columns.tolist() == ["id", *rows.columns, "warning", "error"]
    assert (
        table["dependent_text"][:3].tolist()
        == rows["dependent_text"].tolist()
        == ["boy", "go", "boy"]
    )
    assert "10,001 characters" in table["error"][4]


def test_no_cell_is_a_formula_and_numbers_stay_numbers():
    cells = ["=1+1", " @a", "+cmd", "-2+3", "a;=b", "-", "-3.5", -1, "a=b"]
    assert csv_line(cells) == "'=1+1,' @a,'+cmd,'-2+3,a;'=b,-,-3.5,-1,a=b"
