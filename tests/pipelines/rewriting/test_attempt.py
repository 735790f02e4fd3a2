"""Where an edit opens gaps, and which fillings pass. No model runs."""

import functools

import penman
import pytest

from amrjax import edits
from amrjax.decoding.results import Hypothesis
from amrjax.english.aligner import Aligner
from amrjax.pipelines.rewriting import orders, sentence
from amrjax.pipelines.rewriting.attempt import Attempt
from amrjax.pipelines.rewriting.sentence import Version
from amrjax.pipelines.round_trip import Verdict

TEXT = "On Friday, the old farmer has sold 37 sheep to Amara (p < 0.05)."
SELL = """# ::grammar s=present,perfect f=singular,definite s2=plural
(s / sell-01 :ARG0 (f / farmer :mod (o / old)) :ARG1 (s2 / sheep :quant 37)
    :ARG2 (p / person :name (n / name :op1 "Amara"))
    :time (d / date-entity :weekday (f2 / friday)))"""


def attempt(edit, text=TEXT, graph=SELL):
    before = penman.decode(graph)
    return Attempt(text, Version.of(before), Version.of(edit(before)), Aligner(), fills_gaps=True)


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (edits.negate, ["has sold"]),
        (functools.partial(edits.set_tense, tense="past"), ["has sold"]),
        (functools.partial(edits.replace_name, name="Ivo Berg"), ["Amara"]),
        (functools.partial(edits.replace_number, number=120), ["37"]),
        (functools.partial(edits.replace_number, number=1), ["37 sheep"]),
        (functools.partial(edits.replace_concept, concept="goat", target="s2"), ["sheep"]),
        (functools.partial(edits.drop_modifier, target="old"), ["the old"]),
    ],
)
def test_gaps_open_only_where_the_graph_has_changed(edit, expected):
    assert attempt(edit).requests[0][1].removed == expected


def test_the_second_choice_keeps_the_predicate_and_is_used_only_after_the_first():
    own = attempt(edits.negate)
    assert [gapped.removed for _, gapped in own.requests] == [["has sold"], ["has"]]
    first, second = (TEXT.replace("has", x) for x in ("hasn't", "has not"))
    beams = [[Hypothesis(first, -9.0)], [Hypothesis(second, 0.0)]]
    assert [x.text for x in own.shortlist(beams)] == [first, second]


def test_the_clause_after_for_example_is_the_main_one():
    graph = "(e / exemplify-01 :ARG0 (s / sing-01 :ARG0 (t / they)))"
    for edit in (edits.negate, functools.partial(edits.set_tense, tense="past")):
        assert attempt(edit, "For example, they sing.", graph).requests[0][1].removed == ["sing"]


def test_a_swap_moves_the_phrases_with_their_own_words_and_opens_the_verb():
    ((_, gapped),) = attempt(edits.swap).requests
    assert gapped.context == ("On Friday, 37 sheep ", " the old farmer to Amara (p < 0.05).")


def test_a_swap_moves_the_capital_and_opens_a_pronoun():
    graph = "(s / see-01 :ARG0 (d / dog) :ARG1 (s2 / she))"
    ((_, gapped),) = attempt(edits.swap, "The dog saw her.", graph).requests
    assert (gapped.text, gapped.removed) == ("Her saw the dog.", ["Her saw"])


@pytest.mark.parametrize("name", ["mRNA", "p53"])
def test_a_symbol_keeps_its_case_at_the_start_of_a_sentence(name):
    graph = f'(s / see-01 :ARG0 (d / dog) :ARG1 (t / thing :name (n / name :op1 "{name}")))'
    ((_, gapped),) = attempt(edits.swap, f"The dog saw {name}.", graph).requests
    assert gapped.text == f"{name} saw the dog."


def test_a_phrase_that_holds_the_sentences_full_stop_does_not_move():
    graph = '(s / see-01 :ARG0 (d / dog) :ARG1 (c / country :name (n / name :op1 "U.S.")))'
    with pytest.raises(edits.NotApplicable, match="whole phrases"):
        attempt(edits.swap, "Dogs saw the U.S.", graph)


def test_a_rotation_that_equals_its_source_is_no_paraphrase():
    assert len(attempt(lambda x: x, "Run, run!", "(r / run-02)").rivals([[]])) == 1


@pytest.mark.parametrize("text", ["The dog, I hear, saw a cat.", 'The dog saw a "cat flap".'])
def test_a_swap_that_would_cross_a_comma_or_cut_a_quotation_is_refused(text):
    with pytest.raises(edits.NotApplicable, match="whole phrases"):
        attempt(edits.swap, text, "(s / see-01 :ARG0 (d / dog) :ARG1 (c / cat))")


def test_a_new_root_needs_a_whole_sentence():
    assert attempt(edits.refocus).requests[0][1] is None


def test_a_paraphrase_is_written_anew_or_in_the_other_voice():
    (_, whole), (passive, gapped) = attempt(lambda x: x).requests
    assert whole is None and "passive" in passive.tags(0)
    assert gapped.context == ("On Friday, 37 sheep ", " the old farmer to Amara (p < 0.05).")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Anna left yesterday.", ["Yesterday, Anna left."]),
        ("The girl left after dinner!", ["After dinner, the girl left!"]),
        ("After dinner, Anna left.", ["Anna left, after dinner."]),
        ("Anna left yesterday", []),
    ],
)
def test_a_paraphrase_may_move_a_modifier_to_the_other_end(text, expected):
    graph = """(l / leave-11 :ARG0 (g / girl :name (n / name :op1 "Anna"))
        :time (y / yesterday) :time (a / after :op1 (d / dinner)))"""
    own = attempt(lambda x: x, text, graph)
    assert [x for _, x in own.rivals([[] for _ in own.requests])] == [text, *expected]


def test_no_modifier_moves_to_another_main_clause():
    graph = "(a / and :op1 (s / sing-01) :op2 (l / leave-11 :time (y / yesterday)))"
    own = attempt(lambda x: x, "They sang and they left yesterday.", graph)
    assert len(own.rivals([[] for _ in own.requests])) == 1


def test_a_paraphrase_must_be_nearly_as_likely_as_its_source():
    rivals = [(None, x) for x in ("source", "fair", "garbled", "good")]
    assert [x.text for x in orders.likely(rivals, [-20, -26, -40, -19])] == ["good", "fair"]


def passed(attempt, *texts):
    return [x.text for x in attempt.shortlist([[Hypothesis(x, 0.0) for x in texts]])]


def test_the_filling_that_changes_least_comes_first_and_one_with_other_words_fails():
    texts = [TEXT.replace("has sold", x) for x in ("did not sell", "hasn't sold", "has not given")]
    assert passed(attempt(edits.negate), *texts) == [texts[1], texts[0]]


def test_a_new_time_replaces_all_the_words_of_the_old():
    shuts = '(s / shut-01 :time (d / date-entity :time "{}" :weekday (m / monday)))'
    later = penman.decode(shuts.format("09:30"))
    own = attempt(lambda _: later, "It shuts at 5 p.m. on Monday.", shuts.format("17:00"))
    assert own.requests[0][1].removed == ["5 p.m."]
    texts = [f"It shuts at 9:30 {half} on Monday." for half in ("p.m.", "a.m.")]
    assert passed(own, *texts) == texts[1:]


def test_a_name_is_replaced_wherever_it_stands_and_keeps_its_possessive():
    graph = """(f / feed-01 :ARG0 (p / person :name (n / name :op1 "Anna"))
        :ARG1 (c / cow :poss p))"""
    own = attempt(functools.partial(edits.replace_name, name="Li"), "Anna fed Anna's cow.", graph)
    assert own.requests[0][1].removed == ["Anna", "Anna"]
    assert passed(own, "Li fed Li's cow.") == ["Li fed Li's cow."]


@pytest.mark.parametrize("verb", ["live", "leave", "halve"])
def test_a_verb_that_looks_like_an_irregular_plural_keeps_its_lemma(verb):
    own = attempt(edits.negate, f"He {verb}s it.", f"(v / {verb}-01 :ARG0 (h / he) :ARG1 (i / it))")
    assert passed(own, f"He does not {verb} it.")


def test_a_word_goes_with_the_negation_that_it_holds():
    own = attempt(edits.negate, "He is unhappy.", "(h / happy-01 :polarity - :ARG1 (e / he))")
    assert passed(own, "She is happy.", "He is happy.") == ["He is happy."]


@pytest.mark.parametrize(
    ("parse", "is_confirmed"),
    [
        ("# ::grammar s=present\n(s / sell-01 :polarity - :ARG0 (x / xylophone))", True),
        ("# ::grammar s=past\n(s / sell-01 :polarity -)", False),
        (SELL, False),
    ],
)
def test_only_what_the_edit_touched_is_checked_in_the_parse(parse, is_confirmed):
    graph = Version.of(penman.decode(parse)).graph
    assert attempt(edits.negate).is_confirmed(Verdict("", 10.0, True, []), graph) == is_confirmed


def test_a_lines_sentences_are_edited_together_and_rewritten_apart():
    joined = sentence.join([("(r / rain-01)", {"r": ("past",)}), ("(r / run-02)", {})])
    first, second = sentence.split(edits.negate(joined), 2)
    assert (first.graph.nodes, first.graph.tags(0)) == (("rain-01", "-"), ("past",))
    assert second.graph.nodes == ("run-02",)
    assert sentence.split(penman.decode("(r / rain-01)"), 2) is None
