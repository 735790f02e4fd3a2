import pytest

from amrjax.backbones.t5.tokeniser import T5Pieces
from amrjax.english import names
from amrjax.english.aligner import Aligner
from amrjax.english.omissions import match_strings
from amrjax.pipelines.explanation import example_with_text
from tests import corpus, tiny_t5
from tests.models.systems import FULL, system


def graph(text):
    return corpus.examples(text)[0].graph


def named(*parts):
    operands = " ".join(f':op{n} "{part}"' for n, part in enumerate(parts, 1))
    return f"(c{len(parts[0])} / city :name (n{len(parts[0])} / name {operands}))"


@pytest.mark.parametrize(
    ("amr", "text", "missing"),
    [
        (corpus.GRAPHS[1], "The cat doesn't see dogs.", []),
        (corpus.GRAPHS[1], "The cat saw the dog.", [("negation", "-")]),
        (corpus.GRAPHS[5], "The old baker sold twelve cakes.", []),
        (corpus.GRAPHS[5], "The baker sold 120 cakes.", [("concept", "old"), ("number", "12")]),
        (corpus.GRAPHS[3], "She sang.", [("name", "Zoë")]),
        (corpus.GRAPHS[4], "", [("concept", "rain")]),
        ("(h / happy-01 :polarity - :ARG1 (y / you))", "Unhappy?", []),
        ("(g / go-02 :mode imperative :ARG0 (y / you))", "Go!", []),
        (named("New", "York"), "York", [("name", "New York")]),
        (named("United", "States"), "the U.S. team", []),
        (named("France"), "French", []),
        (named("Canada"), "two Canadians", []),
        (named("B-Raf"), "BRAF-driven", []),
        (named("ERK1"), "erk-1", []),
        (named("ERK1"), "ERK2 and ERK12", [("name", "ERK1")]),
        (named("Iran"), "Iraq", [("name", "Iran")]),
        (named("Austria"), "Australia, Australian", [("name", "Austria")]),
        (named("Isaac", "Newton"), "in a house", [("name", "Isaac Newton")]),
        (named("America"), "with us", [("name", "America")]),
        ('(d / date-entity :time "3:30")', "at 3:35", [("number", "3:30")]),
        ('(d / date-entity :time "17:00")', "at five", []),
        ('(d / date-entity :time "17:00")', "at 7 pm", [("number", "17:00")]),
        ("(s / see-01 :polarity - :ARG1 (f / false))", "They see the false.", [("negation", "-")]),
        ("(s / see-01 :polarity -)", "They hardly see.", []),
    ],
)
def test_what_has_no_word(amr, text, missing):
    found = match_strings(graph(amr), example_with_text(graph(amr), text).words(), Aligner())
    assert [item[:2] for item in found.missing] == missing


@pytest.mark.parametrize(
    ("amr", "text", "lacking"),
    [
        ("(c / cat :quant 37)", "37 cats", []),
        ("(c / cat :quant 37)", "37.5 cats, or 1,37, or thirty-seven", ["37"]),
        ("(c / cat :quant 7)", "seven cats", []),
        ("(c / cat :quant 2500000)", "2.5 million cats", []),
        ("(c / cat :quant 2500000)", "25 million cats", ["2500000"]),
        ("(c / cat :quant 48213)", "48,213 cats", []),
        ("(c / cat :quant 48213)", "148,213 cats", ["48213"]),
        ("(d / date-entity :month 3 :year 1881)", "March", ["1881"]),
        (named("Orlath"), "Orlaths", ["Orlath"]),
        (named("Orlath"), "Orlath's", []),
        (named("Turkey"), "Turkish", []),
        (named("C++"), "in C++.", []),
    ],
)
def test_an_unseen_name_or_number_must_stand_as_written(amr, text, lacking):
    assert names.missing_names(graph(amr), text, system(FULL).vocabulary) == lacking


def test_respelled_labels_are_put_back_unless_that_is_ambiguous(tmp_path):
    pieces = T5Pieces((tiny_t5.write(tmp_path / "t5") / "spiece.model").read_bytes())
    one = graph(named("Zoë", "Tø"))
    assert names.restore_spelling(one, "Zoe To saw Zoes Top.", pieces) == "Zoë Tø saw Zoes Top."
    assert (
        names.restore_spelling(greek := graph(named("α")), "a binds a cell", pieces)
        == "a binds a cell"
    )
    assert names.misspelled_names(greek, "a binds a cell", pieces) == ["α"]
    both = graph('(a / and :op1 "Zoë" :op2 "Zoé")')
    assert names.restore_spelling(both, "Zoe and Zoe", pieces) == "Zoe and Zoe"
    assert names.misspelled_names(both, "Zoe and Zoe", pieces) == ["Zoë", "Zoé"]
