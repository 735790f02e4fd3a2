import random

import pytest

from amrjax.english.value_checks import check_values
from amrjax.english.value_words import word_values
from amrjax.formats.amr import read_graph
from tests.random_values import graph_with_values

OCTOBER = "(d / date-entity :year 1976 :month 10)"
SPEED = "(s / speed-quantity :quant 45 :unit (k / kilometer-per-hour))"
POUNDS = "(m / monetary-quantity :quant 40 :unit (p / pound))"
FIVE_PM = '(d / date-entity :time "17:00")'


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        (OCTOBER, ["October 1976"]),
        ("(d / date-entity :month 9 :day 07 :weekday (f / friday))", ["Friday 7 September"]),
        ("(d / date-entity :day 22)", ["22nd"]),
        ("(d / date-entity :year (a / amr-unknown))", []),
        ("(d / date-entity :decade 1990 :century 20)", ["1990s", "20th"]),
        (FIVE_PM, ["5 p.m."]),
        ('(d / date-entity :time "09:30")', ["9:30 a.m."]),
        ('(d / date-entity :time "9:00")', ["9:00"]),
        ('(d / date-entity :time "0:15")', ["12:15 a.m."]),
        ('(d / date-entity :time "12:00")', ["noon"]),
        ('(d / date-entity :time "17:00:09")', ["17:00:09"]),
        (SPEED, ["45 kilometers per hour"]),
        ("(d / distance-quantity :quant 1 :unit (f / foot))", ["1 foot"]),
        ("(d / area-quantity :quant 2 :unit (f / square-foot))", ["2 square feet"]),
        ("(t / temperature-quantity :quant -4 :scale (c / celsius))", ["-4 degrees Celsius"]),
        (POUNDS, ["£40"]),
        ("(m / monetary-quantity :quant 8160.5 :unit (d / dollar))", ["$8,160.50"]),
        ("(m / monetary-quantity :quant 2500000 :unit (y / yen))", ["2.5 million yen"]),
        ("(p / percentage-entity :value 3.5)", ["3.5%"]),
        ("(s / sheep :quant 3 :ord (o / ordinal-entity :value 112))", ["three", "112th"]),
        ("(p / person :quant 6284517)", ["6,284,517"]),
        ("(r / room :mod 12040 :quant 007)", ["12040", "007"]),
        ('(u / url-entity :value "https://example.org/1")', ["https://example.org/1"]),
        ('(s / ship :name (n / name :op1 "Apollo" :op2 11))', []),
    ],
)
def test_a_value_is_worded(graph, expected):
    assert [x.text for x in word_values(read_graph(graph))] == expected


@pytest.mark.parametrize(
    ("graph", "text", "missing", "invented"),
    [
        (OCTOBER, "It closed in Oct. 1976.", [], []),
        (OCTOBER, "It closed in 1976.", ["October 1976"], []),
        (OCTOBER, "It closed on 3 June 1976.", ["October 1976"], ["June", "3"]),
        (SPEED, "Winds reach 45 km/h.", [], []),
        (SPEED, "Winds reach forty-five kilometres an hour.", [], []),
        (SPEED, "Winds reach 45 mph.", ["45 kilometers per hour"], []),
        (POUNDS, "It costs forty pounds.", [], []),
        (POUNDS, "It costs $40.", ["£40"], ["$40"]),
        (FIVE_PM, "It shuts at 17:00.", [], []),
        (FIVE_PM, "It shuts at 5 a.m.", ["5 p.m."], ["5 a.m."]),
        (FIVE_PM, "It shuts at 17:00 pm.", [], ["17:00 pm"]),
        ("(p / percentage-entity :value 12)", "It rose by 12.", ["12%"], []),
        (
            "(s / sheep :quant 246)",
            "Two hundred and forty sheep",
            ["246"],
            ["Two hundred and forty"],
        ),
        ('(s / ship :name (n / name :op1 "Apollo" :op2 11))', "It is Apollo 11.", [], []),
    ],
)
def test_a_sentences_values_are_read_back(graph, text, missing, invented):
    assert tuple(check_values(read_graph(graph), text)) == (missing, invented)


def test_codes_own_words_always_read_back():
    generator = random.Random(0)
    for _ in range(500):
        graph = read_graph(graph_with_values(generator))
        text = f"We have {' with '.join(x.text for x in word_values(graph))} here."
        assert not check_values(graph, text), text
