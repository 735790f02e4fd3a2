"""A line of several sentences loses none. The models here know each sentence by heart."""

import json

import penman
import pytest

import amrjax
from amrjax.decoding.results import Hypothesis
from amrjax.pipelines.results import Result
from tests import corpus

FIRST, SECOND = corpus.ENGLISH[4], corpus.ENGLISH[0]
LINE = f" {FIRST}  {SECOND}"


@pytest.fixture(scope="module")
def parser(stored_parser):
    return amrjax.load(stored_parser)


def words_by_concept(graph, text):
    spans = ((concept, graph.spans.get(variable)) for variable, _, concept in graph.instances())
    return sorted((concept, text[slice(*span)]) for concept, span in spans if span)


def test_the_sentences_of_a_line_are_joined_and_their_spans_count_from_its_start(parser):
    joined, first, second = parser.parse([LINE, FIRST, SECOND])
    assert [x.role for x in joined.edges(joined.top)] == [":snt1", ":snt2"]
    assert joined.instances()[0].target == "multi-sentence"
    assert len(joined.triples) == len(first.triples) + len(second.triples) + 3
    apart = words_by_concept(first, FIRST) + words_by_concept(second, SECOND)
    assert words_by_concept(joined, LINE) == sorted(apart) != []
    assert joined.score == pytest.approx(first.score + second.score, abs=1e-3)


def test_split_gives_a_record_for_each_sentence(parser, stored_parser, run):
    parses = parser.parse([LINE, "", SECOND], split=True)
    assert [x.metadata["id"] for x in parses] == ["1.1", "1.2", "2.1", "3.1"]
    assert [x.start for x in parses] == [1, LINE.index(SECOND), 0, 0]
    command = ("parse", "--model", stored_parser, "--split", "--format=jsonl")
    lines = run(*command, stdin=corpus.lines([LINE, "", SECOND])).out.splitlines()
    for record, parse in zip(map(json.loads, lines), parses, strict=True):
        assert (record["id"], record["start"]) == (parse.metadata["id"], parse.start)
        assert {name: tuple(span) for name, span in record["spans"].items()} == parse.spans
    assert parses[1].metadata["snt"] == SECOND and parses[1].spans == parses[3].spans


def test_a_line_as_long_as_the_limit_keeps_every_sentence(parser):
    count = 10_000 // len(f"{FIRST} ")
    (graph,) = parser.parse([f"{FIRST} " * count])
    assert graph.error is None and len(graph.edges(graph.top)) == count


def test_a_table_keeps_its_ids_when_it_is_split(stored_parser, run, tmp_path):
    (path := tmp_path / "a.csv").write_text(f'id,text\ndoc7,"{FIRST}\n{SECOND}"\n', "utf-8")
    graphs = penman.loads(run("parse", "--model", stored_parser, "--split", "--input", path).out)
    assert [(x.metadata["id"], x.metadata["snt"]) for x in graphs] == [
        ("doc7.1", FIRST),
        ("doc7.2", SECOND),
    ]


def test_a_line_is_translated_a_sentence_at_a_time(translator, parser):
    texts = amrjax.load(translator).translate([LINE, FIRST, SECOND], parser=parser)
    assert texts[0] == f"{texts[1]} {texts[2]}" and texts[1] != texts[2]


def test_consist_of_is_no_inverse_role():
    written = Hypothesis("(r / ring :consist-of (g / gold))", 0.0)
    parse = amrjax.Parse.of(Result("1", "A gold ring.", [written]))
    assert ("r", ":consist-of", "g") in parse.triples


def test_a_line_is_doubtful_if_one_of_its_sentences_is(parser, stored_parser, run, monkeypatch):
    lost = "Zyx qwop 4719 blarg Vexmoor 88."
    between = sum(x.score for x in parser.parse([FIRST, lost])) / 2
    monkeypatch.setattr("amrjax.pipelines.parse_reading._LOWEST_SURE_SCORE", between)
    sure, doubtful, both = parser.parse([FIRST, lost, f"{FIRST} {lost}"])
    assert (sure.doubtful, doubtful.doubtful, both.doubtful) == (False, True, True)
    assert "doubtful" not in sure.metadata and both.metadata["doubtful"] == "true"
    assert amrjax.Parse.from_dict(both.to_dict()).doubtful
    out = run("parse", "--model", stored_parser, "--format=jsonl", stdin=f"{FIRST}\n\n{lost}").out
    assert [json.loads(line)["doubtful"] for line in out.splitlines()] == [False, False, True]
