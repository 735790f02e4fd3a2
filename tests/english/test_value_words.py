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
        ("(m / monetary-quantity :quant -40.5 :unit (d / dollar))", ["-$40.50"]),
        ("(m / monetary-quantity :quant 1200.5 :unit (d / usd))", ["1,200.50 USD"]),
        ("(p / pressure-quantity :quant 5 :unit (k / kPa))", ["5 kPa"]),
        ("(m / mass-quantity :quant 5 :unit (o / oz))", ["5 oz"]),
        ("(s / seismic-quantity :quant 7.9 :scale (r / richter))", ["7.9 richter"]),
        ('(d / date-entity :time "8:00" :dayperiod (e / evening))', ["8 p.m."]),
        ('(d / date-entity :time "12:00" :dayperiod (n / night))', ["midnight"]),
        ("(o / ordinal-entity :value -2)", ["second to last"]),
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


def measure(kind, number, unit, variable="q"):
    return f"({variable} / {kind}-quantity :quant {number} :unit ({variable}u / {unit}))"


def both(first, second):
    return f"(a / and :op1 {first} :op2 {second})"


@pytest.mark.parametrize(
    ("graph", "right", "wrong"),
    [
        (measure("distance", "(a / about :op1 5000)", "kilometer"), "5,000 km", "5,000 miles"),
        (measure("distance", "(b / between :op1 5 :op2 9)", "meter"), "5 to 9 m", "5 to 9 feet"),
        (measure("monetary", "(m / more-than :op1 40)", "euro"), "over €40", "over 40"),
        (measure("temporal", 30, "second"), "It took 30 s.", "It's 30 minutes."),
        (measure("distance", 5, "inch"), "It is 5 in.", "It is 5 cm in length."),
        (measure("distance", 45, "kilometer"), "45 km", "45 kilometers per hour"),
        (measure("speed", 5, "meter-per-second"), "5 m/s", "5 meters per hour"),
        (measure("distance", 5, "kilometer"), "5 long kilometers", "5 miles per kilometer"),
        (measure("distance", 5, "meter"), "5 metres", "5 square meters"),
        (measure("distance", "(b / between :op1 5 :op2 9)", "mile"), "5-9 mi", "5 miles to 9 km"),
        ('(d / date-entity :time "12:30" :dayperiod (m / morning))', "12:30 am", "12:30 pm"),
        (measure("mass", 40, "pound"), "40 lb", "£40"),
        (measure("monetary", 1, "euro"), "It costs a euro.", "It costs euros."),
        (measure("monetary", 40, "EUR"), "€40", "40 USD"),
        (measure("information", 5, "GB"), "5 gigabytes", "5 MB"),
        (measure("area", 50, "square-meter"), "50 m²", "50 m"),
        (
            both(measure("monetary", 40, "dollar"), measure("monetary", 35, "euro", "r")),
            "$40 and €35",
            "$35 and €40",
        ),
        (
            both(measure("mass", 5, "kilogram"), measure("distance", 12, "meter", "r")),
            "12 meters and 5 kilograms",
            "12 kilograms and 5 meters",
        ),
        (
            both(measure("temporal", 45, "hour"), measure("temporal", 40, "hour", "r")),
            "from 45 hours to 40",
            "from 45 hours to 40 days",
        ),
        (
            both("(d / date-entity :month 3 :day 5)", "(e / date-entity :month 6 :day 9)"),
            "March 5 and June 9",
            "9 March and 5 June",
        ),
        (
            "(t / temperature-quantity :quant 21 :unit (d / degree) :scale (c / celsius))",
            "21 °C",
            "21 degrees Fahrenheit",
        ),
        ("(t / temperature-quantity :quant -1 :scale (c / celsius))", "-1 °C", "1 degree Celsius"),
        ("(p / percentage-entity :value (a / about :op1 10))", "about 10%", "about 10"),
        ("(p / parcel :quant 0)", "No parcels came.", "Parcels came."),
        ("(p / parcel :quant 3)", "Three parcels came.", "Three parcels came in March."),
        ("(p / parcel :quant 3)", "3 parcels came.", "3 parcels came on Friday."),
        ('(p / parcel :quant "1,200")', "1200 parcels", "Some parcels"),
        ("(o / ordinal-entity :value 1)", "the first", "the last"),
        ('(z / zip-code :value "02134")', "It is 02134.", "It is 2134."),
        ('(v / version :value "3.10.2")', "Version 3.10.2 is out.", "The version is out."),
        ('(s / ship-01 :time "2024-03-05")', "on 5 March 2024", "on 3 May 2024"),
        ('(d / date-entity :time "8:00" :dayperiod (e / evening))', "8 p.m.", "8 a.m."),
    ],
)
def test_another_wording_passes_but_another_value_does_not(graph, right, wrong):
    assert not check_values(read_graph(graph), right) and check_values(read_graph(graph), wrong)


def test_codes_own_words_always_read_back():
    generator = random.Random(0)
    for _ in range(500):
        graph = read_graph(graph_with_values(generator))
        text = f"We have {' with '.join(x.text for x in word_values(graph))} here."
        assert not check_values(graph, text), text
