import pytest

from amrjax.english.aligner import Aligner
from tests import corpus


def pairs(example):
    return {(example.words()[token], example.graph.nodes[node]) for token, node in example.links}


@pytest.mark.parametrize(
    ("sentence", "graph", "expected"),
    [
        ("The mice ran.", "(r / run-02 :ARG0 (m / mouse))", "mice=mouse ran=run-02"),
        ("Don't help me.", "(h / help-01 :polarity - :ARG1 (i / i))", "n't=- help=help-01 me=i"),
        ("The\xa0mice\xa0ran.", "(r / run-02 :ARG0 (m / mouse))", "mice=mouse ran=run-02"),
        ("Two cafe\u0301s", "(c / café :quant 2)", "Two=2 cafe\u0301s=café"),
        ("Twelve ships", "(s / ship :quant 12)", "Twelve=12 ships=ship"),
        ("In March 1990", "(d / date-entity :month 3 :year 1990)", "March=3 1990=1990"),
        ("To Oslo", '(c / city :name (n / name :op1 "Oslo"))', "Oslo=Oslo Oslo=name Oslo=city"),
        (
            "Her uncle",
            "(p / person :ARG0-of (h / have-rel-role-91 :ARG1 (s / she) :ARG2 (u / uncle)))",
            "Her=she uncle=uncle uncle=have-rel-role-91 uncle=person",
        ),
    ],
)
def test_what_is_known_about_amr(sentence, graph, expected):
    (example,) = corpus.examples(f"# ::snt {sentence}\n{graph}")
    assert pairs(Aligner().align(example)) >= {tuple(pair.split("=")) for pair in expected.split()}


def test_the_shape_of_the_graph_tells_twins_apart():
    graph = "(s / see-01 :ARG1 (c / cat :mod (b / black)) :ARG0 (c2 / cat :mod (w / white)))"
    (example,) = corpus.examples(f"# ::snt The white cat saw the big black cat.\n{graph}")
    assert {(2, 3), (7, 1)} <= set(Aligner().align(example).links)


def test_it_learns_words_that_no_rule_knows():
    rows = [
        (w, c, v)
        for w, c in [("hound", "dog"), ("steed", "horse")]
        for v in ("eat", "sleep", "run")
    ]
    text = "".join(
        f"# ::snt Yonder {w} will {v} anon\n(v / {v}-01 :ARG0 (x / {c}))\n" for w, c, v in rows
    )
    examples = corpus.examples(text * 2)
    assert ("hound", "dog") not in pairs(Aligner().align(examples[0]))
    assert ("hound", "dog") in pairs(Aligner.learn(examples).align(examples[0]))
