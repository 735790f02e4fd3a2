import json

import penman
import pytest

import amrjax

SALE = (
    '(s / sell-01 :ARG0 (p / person :name (n / name :op1 "Bo")) :ARG1 (h / sheep :quant 37)'
    ' :ARG2 (q / person :name (m / name :op1 "Amara")) :source (f / farm))'
)


def kinds(first, second):
    return [x.kind for x in amrjax.smatch(first, second).differences]


@pytest.mark.parametrize(
    ("old", "new", "kind", "message"),
    [
        ("sell-01", "sell-01 :polarity -", "negation", "only the second negates 'sell-01'"),
        (
            "37",
            "73",
            "number",
            "the first has ':quant 37', and the second ':quant 73', for 'sheep'",
        ),
        (" :quant 37", "", "number", "only the first has ':quant 37', for 'sheep'"),
        ("Amara", "Zanele", "name", "the first has 'Amara', and the second 'Zanele'"),
        ("sheep", "goat", "concept", "the first has 'sheep', and the second 'goat'"),
        ("sell-01", "sell-02", "concept", "the first has 'sell-01', and the second 'sell-02'"),
        (" :source (f / farm)", "", "concept", "only the first has 'farm'"),
        (":source", ":destination", "role", "but 'farm' is the :destination of 'sell-01' in the"),
    ],
)
def test_one_change_is_one_difference_of_its_kind(old, new, kind, message):
    (difference,) = amrjax.smatch(SALE, SALE.replace(old, new)).differences
    assert difference.kind == kind and message in difference.message
    assert kinds(SALE.replace(old, new), SALE) == [kind]


def test_two_people_who_change_places_differ_in_their_roles():
    assert (
        kinds(SALE, amrjax.edits.swap(penman.decode(SALE), roles=(":ARG0", ":ARG2")))
        == ["role"] * 2
    )


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("(c / cat :mod (b / big))", "(b / big :domain (c / cat))", []),
        ("(a / and :op1 (c / cat) :op2 (d / dog))", "(a / and :op1 (d / dog) :op2 (c / cat))", []),
        (
            "(s / sell-01 :polarity -)",
            "(a / and :op1 (s / sell-01) :op2 (p / pay-01 :polarity -))",
            ["negation", "concept", "concept"],
        ),
        (
            "(s / sell-01 :polarity -)",
            "(p / possible-01 :polarity - :ARG1 (s / sell-01))",
            ["concept"],
        ),
        ("(s / sell-01 :ARG0 (n / nobody))", "(s / sell-01 :ARG0 (b / boy))", ["negation"]),
        (
            "(g / give-01 :ARG0 (c / cat) :ARG2 (d / dog))",
            "(h / hand-01 :ARG0 (d / dog) :ARG2 (c / cat))",
            ["role", "role", "concept"],
        ),
        ("(c / cat :quant 4.50)", "(c / cat :quant 4.5)", []),
        ("(h / happy-01 :polarity -)", "(g / glad-02 :polarity -)", ["concept"]),
        (
            "(w / want-01 :polarity - :ARG1 (g / go-02))",
            "(w / want-01 :ARG1 (g / go-02 :polarity -))",
            ["negation"] * 2,
        ),
        (
            "(a / and :op1 (c / cat :quant 3) :op2 (d / dog :quant 5))",
            "(a / and :op1 (c / cat :quant 5) :op2 (d / dog :quant 3))",
            ["number"] * 2,
        ),
        (
            "(d / date-entity :year 2031 :month 3)",
            "(d / date-entity :year 2031 :month 4)",
            ["number"],
        ),
        ("(a / and :op1 3 :op2 5 :op3 7)", "(a / and :op1 3 :op2 6 :op3 8)", ["number"]),
    ],
)
def test_only_what_changes_the_meaning_is_a_difference(first, second, expected):
    assert kinds(first, second) == kinds(second, first) == expected


def test_the_command_prints_what_python_returns(run, tmp_path):
    other = SALE.replace(" :source (f / farm)", "")
    (tmp_path / "a.amr").write_text(f"# ::id x\n{SALE}\n\n# ::id y\n{SALE}")
    out = run(
        "smatch", "--pairs", "--hyp=-", "--ref", tmp_path / "a.amr", stdin=f"{SALE}\n{other}"
    ).out
    same, changed = map(json.loads, out.splitlines())
    scores = dict.fromkeys(["score", "precision", "recall", "upper_bound"], 100)
    assert same == {"id": "x", "differences": []} | scores
    assert changed == {"id": "y"} | amrjax.smatch(other, SALE).to_dict()
    assert (changed["precision"], changed["recall"]) == pytest.approx((100, 100 * 15 / 17))
