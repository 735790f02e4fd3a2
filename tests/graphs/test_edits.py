import contextlib
import copy
import functools

import penman
import pytest

from amrjax import AmrjaxError, edits
from amrjax.formats.amr import read_graph

SALE = """(s / sell-01 :ARG0 (f / farmer :mod (o / old)) :ARG1 (h / sheep :quant 37)
  :ARG2 (p / person :wiki "Q1" :name (n / name :op1 "Amara")) :time (d / date-entity :year 2020))"""
WISH = "(w / want-01 :ARG0 (b / boy) :ARG1 (s / see-01 :ARG0 b :ARG1 (g / girl)))"


def edited(edit, text, *arguments):
    return penman.encode(edit(penman.decode(text), *arguments), indent=None)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("(g / go-02 :ARG0 (i / i))", "(g / go-02 :polarity - :ARG0 (i / i))"),
        ("(d / doctor :domain (h / he))", "(d / doctor :polarity - :domain (h / he))"),
        (
            "(c / cause-01 :ARG0 (r / rain-01) :ARG1 (a / and :op1 (g / go-02) :op2 (e / eat-01)))",
            "(c / cause-01 :ARG0 (r / rain-01) "
            ":ARG1 (a / and :op1 (g / go-02 :polarity -) :op2 (e / eat-01)))",
        ),
    ],
)
def test_negating_twice_gives_the_graph_back(before, after):
    assert edited(edits.negate, before) == after and edited(edits.negate, after) == before


def test_words_that_need_a_negation_go_with_it():
    never = "(s / see-01 :polarity - :ARG1 (a / anything) :time (e / ever))"
    assert edited(edits.negate, never) == "(s / see-01 :ARG1 (a / something))"
    none = "(h / have-03 :polarity - :ARG1 (m / money :quant (a / any)))"
    assert edited(edits.negate, none) == "(h / have-03 :ARG1 (m / money))"
    either = "(l / like-01 :polarity - :ARG1 (b / book :mod (e / either)) :mod (e2 / either))"
    assert edited(edits.negate, either) == "(l / like-01 :ARG1 (b / book :mod (e / either)))"


def test_a_negative_pronoun_is_a_negation():
    nobody = "(s / see-01 :ARG0 (n / nobody) :ARG1 (a / anything))"
    assert edited(edits.negate, nobody) == "(s / see-01 :ARG0 (n / somebody) :ARG1 (a / something))"
    doubled = nobody.replace("see-01", "see-01 :polarity -")
    assert edited(edits.negate, doubled) == edited(edits.negate, nobody)


def test_arguments_that_differ_only_in_a_number_can_be_swapped():
    graph = "(s / see-01 :ARG0 (b / boy :quant 2) :ARG1 (c / boy :quant 3))"
    assert edits.swap(penman.decode(graph)).edges(role=":ARG0")[0].target == "c"


def test_a_new_concept_replaces_neither_a_conjunction_nor_what_is_asked():
    graph = "(s / see-01 :ARG0 (u / amr-unknown) :ARG1 (a / and :op1 (c / cat) :op2 (d / dog)))"
    assert edited(edits.replace_concept, graph, "goat") == graph.replace("cat", "goat")


@pytest.mark.parametrize("triples", [[], [("a", ":instance", "b"), ("c", ":instance", "d")]])
def test_a_graph_that_is_empty_or_in_two_parts_is_refused(triples):
    with pytest.raises(AmrjaxError, match="the graph"):
        edits.negate(penman.Graph(triples))


@pytest.mark.parametrize("target", ["s", "see-01", "see"])
def test_a_target_is_a_variable_or_a_concept(target):
    assert edited(edits.negate, WISH, target) == WISH.replace("see-01", "see-01 :polarity -")


def test_swapping_moves_the_arguments_and_keeps_the_order_of_roles():
    assert edited(edits.swap, WISH) == (
        "(w / want-01 :ARG0 (b / boy) :ARG1 (s / see-01 :ARG0 (g / girl) :ARG1 b))"
    )
    swapped = edits.swap(penman.decode(SALE), "sell", (":ARG0", ":ARG2"))
    assert [x.target for x in swapped.edges(source="s")] == ["p", "h", "f", "d"]
    clause = "(b / boy :ARG0-of (s / see-01 :ARG1 (g / girl)))"
    assert edited(edits.swap, clause) == "(b / boy :ARG1-of (s / see-01 :ARG0 (g / girl)))"


def test_refocusing_changes_the_root_and_no_triple():
    assert edited(edits.refocus, WISH, "girl") == (
        "(g / girl :ARG1-of (s / see-01 :ARG0 (b / boy) :ARG1-of (w / want-01 :ARG0 b)))"
    )
    assert edits.refocus(penman.decode(SALE)).top == "f"


@pytest.mark.parametrize(
    ("edit", "arguments", "old", "new"),
    [
        (edits.replace_concept, ["buy-01"], "sell-01", "buy-01"),
        (edits.replace_concept, ["baker"], "farmer", "baker"),
        (edits.replace_concept, ["goat", "sheep"], "sheep", "goat"),
        (edits.replace_number, [1e-7], "37", "0.0000001"),
        (edits.replace_number, [1999, 2020.0], "2020", "1999"),
        (edits.replace_number, [1999, "date-entity"], "2020", "1999"),
        (edits.drop_modifier, [], " :time (d / date-entity :year 2020)", ""),
        (edits.drop_modifier, ["old"], " :mod (o / old)", ""),
        (
            edits.replace_name,
            ['Zoë "Z" Ng', "Amara"],
            ':wiki "Q1" :name (n / name :op1 "Amara")',
            r':name (n / name :op1 "Zoë" :op2 "\"Z\"" :op3 "Ng")',
        ),
    ],
)
def test_one_part_changes(edit, arguments, old, new):
    assert edited(edit, SALE, *arguments) == " ".join(SALE.split()).replace(old, new)


def test_a_node_that_a_dropped_modifier_defined_is_kept_where_it_is_used():
    graph = "(s / sing-01 :time (r / rest-01 :ARG1 (b / boy)) :ARG0 b)"
    assert edited(edits.drop_modifier, graph) == "(s / sing-01 :ARG0 (b / boy))"


@pytest.mark.parametrize(
    ("edit", "graph", "arguments", "cause"),
    [
        (edits.negate, "(c / cat :mod (b / big))", [], "not a clause: cat is no predicate"),
        (edits.negate, WISH, ["dog"], "no node that matches 'dog'"),
        (edits.swap, "(s / see-01 :ARG0 (c / cat) :ARG1 c)", [], "no predicate has two"),
        (edits.swap, "(s / see-01 :ARG0 (c / cat) :ARG1 (d / cat))", [], "no predicate has two"),
        (edits.swap, WISH, ["want"], "'want' does not have two different things"),
        (edits.refocus, WISH, ["w"], "the root already"),
        (edits.replace_name, WISH, ["Ann"], "no node with a name"),
        (edits.replace_number, WISH, [3], "no number"),
        (edits.drop_modifier, "(g / go-02 :time (a / amr-unknown))", [], "no modifier"),
        (edits.drop_modifier, WISH, ["girl"], "no modifier that matches 'girl'"),
    ],
)
def test_an_edit_says_why_it_does_not_apply(edit, graph, arguments, cause):
    with pytest.raises(edits.NotApplicable, match=cause):
        edited(edit, graph, *arguments)


@pytest.mark.parametrize(
    ("edit", "value"),
    [
        (edits.replace_concept, "a) :mod (b"),
        (edits.replace_name, " "),
        (edits.replace_number, float("nan")),
    ],
)
def test_a_value_that_would_break_the_graph_is_refused(edit, value):
    with pytest.raises(AmrjaxError, match=r"is not a|is empty"):
        edited(edit, SALE, value)


def test_the_old_sentence_and_its_alignments_are_left_behind():
    graph = penman.decode("# ::id a\n# ::snt Go.\n(g / go-02~e.0 :ARG0~e.1 (y / you))")
    assert penman.encode(edits.negate(graph), indent=None) == (
        "# ::id a\n(g / go-02 :polarity - :ARG0 (y / you))"
    )


def test_every_edit_keeps_a_corpus_valid_and_its_argument_unchanged(shared):
    path = shared / "data" / "little-prince" / "dev.amr"
    replacements = [
        functools.partial(edits.replace_concept, concept="goat"),
        functools.partial(edits.replace_name, name="Ann Lee"),
        functools.partial(edits.replace_number, number=12345),
    ]
    for edit in [edits.negate, edits.swap, edits.refocus, edits.drop_modifier, *replacements]:
        applied = 0
        for graph in penman.loads(path.read_text("utf-8")):
            before = copy.deepcopy(graph)
            with contextlib.suppress(edits.NotApplicable):
                result = edit(graph)
                result.metadata.clear()
                assert read_graph(penman.encode(result)).nodes and result != graph
                assert edit != edits.refocus or {*result.triples} == {*graph.triples}
                applied += 1
            assert (graph.triples, graph.top) == (before.triples, before.top)
        assert applied


@pytest.mark.parametrize("key", ["grammar", "Grammar", "grammar:"])
def test_an_edit_keeps_grammar_in_every_form_that_is_read(key):
    graph = penman.decode(f"# ::{key} s=past s=passive\n(s / sell-01 :ARG1 (h / house))")
    assert edits.negate(graph).metadata == {"grammar": "s=past,passive"}
