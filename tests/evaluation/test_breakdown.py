"""The parts of Smatch follow Damonte et al.'s definitions."""

from pathlib import Path

import penman
import pytest

from amrjax.evaluation.smatch import smatch
from amrjax.formats.amr import read_graph
from tests.evaluation import plain_breakdown

LIMA = '(l / live-01 :ARG0 (i / i) :location (c / {} :name (n / name :op1 "{}")))'


@pytest.mark.parametrize(
    ("parsed", "gold", "expected"),
    [
        (LIMA.format("city", "Lima"), LIMA.format("country", "Lima"), {"names": 0}),
        (LIMA.format("city", "Lima"), LIMA.format("city", "Oslo"), {"names": 100}),
        (LIMA.format("city", "Lima"), LIMA.format("city", "Oslo"), {"name_spellings": 0}),
        ("(g / go-02 :polarity (a / amr-unknown))", "(g / go-02 :polarity -)", {"negation": 100}),
        ("(g / go-02)", "(g / go-01)", {"no_senses": 100}),
        ("(g / go-02)", "(g / go)", {"no_senses": 50}),
        ("(b / boy :ARG0-of (g / go-02))", "(b / boy :mod (g / go-02))", {"unlabelled": 100}),
        ("(h / have-polarity-91 :ARG2 -)", "(h / have-polarity-91 :ARG1 -)", {"roles": 50}),
        (
            "(s / see-01 :ARG0 (c / cat :mod (b / big)))",
            "(s / see-01 :ARG0 (c / cat :domain-of (b / big)))",
            {"reentrancies": 100},
        ),
    ],
)
def test_a_part_has_its_definition(parsed, gold, expected):
    scores = smatch([read_graph(parsed)], [read_graph(gold)])["breakdown"]
    assert {name: scores[name] for name in expected} == expected


def test_the_counts_are_those_of_a_plain_version():
    text = (Path(__file__).parents[1] / "everyday.amr").read_text("utf-8")
    graphs = [penman.format(penman.Tree(x.node), indent=None) for x in penman.iterparse(text)]
    assert list(plain_breakdown.disagreements(graphs[1:], graphs[:-1])) == []
