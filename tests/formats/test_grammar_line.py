import penman
import pytest

import amrjax
from amrjax.formats.inputs import ListInputs
from amrjax.graphs.example import Example

GRAPH = "(s / sell-01 :ARG0 (f / farmer))"


def read(grammar):
    (item,) = ListInputs([f"# ::id 1\n{grammar}\n{GRAPH}"], "graphs").graphs("amr").items
    return item


@pytest.mark.parametrize(
    "line",
    [
        "# ::grammar s=past f=singular,definite",
        "# ::grammar f = Definite, singular, s = past",
        "# ::Grammar: s=past,f=singular,definite",
        "# ::grammar f=definite\n# ::grammar s=past; f=singular",
    ],
)
def test_grammar_as_people_type_it(line):
    example = read(line).example
    assert example.graph.grammar == (("past",), ("singular", "definite")) and not example.warnings
    assert Example.from_json(example.to_json()) == example


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("past", "not VARIABLE=FEATURES"),
        ("s=pst", "no feature 'pst'"),
        ("s=past,future", "past and future"),
    ],
)
def test_a_mistake_has_its_line(value, cause):
    error = read(f"# ::grammar {value}")
    assert error.line == 2 and cause in error.cause


def test_a_variable_that_has_gone_is_warned_of():
    example = read("# ::grammar s=past x=plural").example
    assert example.graph.grammar == (("past",), ()) and "names x" in example.warnings[0]


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        (f"# ::grammar s=past,passive f=plural\n{GRAPH}", "s=future,passive f=plural"),
        (f"(a / and :op1 {GRAPH} :op2 (l / leave-11 :time (r / rain-01)))", "s=future l=future"),
        ("(a / and :op1 (t / tall) :op2 (t2 / thin) :domain (h / he))", "t=future"),
        ("(d / doctor :domain (s / she))", "d=future"),
        (
            "# ::grammar c=present\n(b / be-located-at-91 :ARG1 (s / she) :ARG2 (c / city))",
            "c=future",
        ),
    ],
)
def test_every_main_clause_gets_the_tense(graph, expected):
    graph = penman.decode(graph)
    edited = amrjax.edits.set_tense(graph, "future")
    assert edited.metadata["grammar"] == expected and edited.triples == graph.triples


@pytest.mark.parametrize(
    "graph",
    [
        "(d / dog)",
        "(g / go-02 :mode imperative :ARG0 (y / you))",
        "(a / and :mode imperative :op1 (g / go-02))",
    ],
)
def test_a_command_or_a_noun_has_no_tense(graph):
    with pytest.raises(amrjax.edits.NotApplicable, match="no clause"):
        amrjax.edits.set_tense(penman.decode(graph), "past")


def test_a_noun_takes_the_number_of_its_new_amount():
    graph = penman.decode("# ::grammar s=plural,definite\n(s / sheep :quant 37)")
    assert amrjax.edits.replace_number(graph, 1).metadata["grammar"] == "s=singular,definite"
