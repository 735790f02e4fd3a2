"""The built-in models' values and names are exact, because code carries them."""

import json
import random
import re
from pathlib import Path

import penman
import pytest

import amrjax
from amrjax.english.value_checks import check_values
from amrjax.formats.amr import read_graph
from tests.random_values import NAMES, graph_with_values

CASES = json.loads(Path(__file__).with_name("exact_cases.json").read_text("utf-8"))


def one_line(graph):
    return " ".join(penman.encode(penman.Graph(graph.triples, graph.top, graph.epidata)).split())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_a_value_or_a_name_is_exact(case):
    edit = [case["edit"]] if "edit" in case else []
    (answer,) = getattr(amrjax, case["command"])([case["input"]], *edit)
    text = one_line(answer) if case["command"] == "parse" else answer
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


@pytest.mark.parametrize("names", [("Mỹ", "α"), ("Zoë", "Zoé")])
def test_names_whose_ascii_is_another_word_keep_their_letters(names):
    people = (
        f':ARG{n} (p{n} / person :name (n{n} / name :op1 "{x}"))' for n, x in enumerate(names)
    )
    (text,) = amrjax.generate([f"(h / help-01 {' '.join(people)})"])
    assert set(names) <= set(re.findall(r"\w+", text)) and not text.warnings


def test_random_values_and_names_are_written_or_warned_of_and_none_is_invented():
    model, generator = amrjax.load("builtin://generator-small"), random.Random(1)
    graphs = [graph_with_values(generator) for _ in range(30)]
    texts = [x for n in range(0, 30, 3) for x in model.generate(graphs[n : n + 3])]
    for graph, text in zip(graphs, texts, strict=True):
        # The digits are compared without the code that checked them.
        digits = [
            re.findall(r"[1-9]", x) for x in (re.sub(r"v\d|ARG\d|op1|-0\d\b", "", graph), text)
        ]
        assert set(digits[1]) <= set(digits[0]) or ':time "' in graph, (graph, text)
        missing, invented = check_values(read_graph(graph), text)
        missing += [name for name in NAMES if name in graph and name not in text]
        assert not invented and all(any(x in y for y in text.warnings) for x in missing), text
    assert sum(not text.warnings for text in texts) > 20
