"""The built-in parser's values and names are exact, because code writes them."""

import json
import re
from pathlib import Path

import penman
import pytest

import amrjax

CASES = json.loads(Path(__file__).with_name("exact_parses.json").read_text("utf-8"))


def one_line(graph):
    return " ".join(penman.encode(penman.Graph(graph.triples, graph.top, graph.epidata)).split())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_a_value_or_a_name_is_exact(case):
    text = one_line(*amrjax.parse([case["input"]]))
    assert [pattern for pattern in case["must"] if not re.search(pattern, text)] == [], text
    assert [pattern for pattern in case["must_not"] if re.search(pattern, text)] == [], text


def test_a_parse_knows_its_words_and_their_grammar():
    sentence = "The farmer sold 37 sheep to Amara."
    (graph,) = amrjax.parse([sentence])
    (farmer,) = (x.target for x in graph.edges(graph.top, ":ARG0"))
    assert (graph.spans[graph.top], graph.spans[farmer], graph.warnings) == ((11, 15), (4, 10), ())
    tags = graph.metadata["grammar"].split()
    assert f"{graph.top}=past" in tags and f"{farmer}=singular,definite" in tags


@pytest.mark.parametrize(("order", "month"), [("month_first", "3"), ("day_first", "4")])
def test_the_setting_decides_an_ambiguous_date_and_the_parse_warns(order, month):
    (graph,) = amrjax.parse(["The lease ends on 03/04/2031."], date_order=order)
    assert [x.target for x in graph.attributes(role=":month")] == [month]
    assert any("03/04/2031" in warning for warning in graph.warnings)
