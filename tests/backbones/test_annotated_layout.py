import pytest

from amrjax.backbones.t5.annotated_layout import annotated_tokens
from amrjax.graphs.frames import Frames, Role
from amrjax.graphs.role_meanings import only_unusual_meanings
from tests import corpus

FRAMES = Frames.of(
    {
        "take-01": {":ARG0": Role("PAG", "taker"), ":ARG2": Role("DIR", "taken from")},
        "sell-01": {":ARG2": Role("GOL", "buyer"), ":ARG3": Role("VSP", "price paid, in money")},
    }
)
POUNDS = "(m / monetary-quantity :quant 40 :unit (p / pound))"


def tokens(text, frames=FRAMES, context=()):
    graph = corpus.examples(text)[0].graph
    return " ".join(x.text for x in annotated_tokens(graph, frames, context))


@pytest.mark.parametrize("frames", [FRAMES, only_unusual_meanings(FRAMES)])
@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        ("(t / take-01 :ARG0 (i / i) :ARG2 (b / boy))", "take :ARG0 I :ARG2 <source> boy"),
        ("(b / boy :ARG2-of (s / sell-01))", "boy :ARG2-of <goal> sell"),
        (f"(s / sell-01 :ARG3 {POUNDS})", "sell :ARG3 price paid: monetary-quantity £40"),
        ("(d / date-entity :year 1976 :month 10)", "date-entity October 1976"),
        ("(p / phone-number-entity :poss (i / i))", "phone number :poss I"),
        (
            "# ::grammar s=passive,past b=definite,plural\n(s / see :polarity - :ARG1 (b / boy))",
            "not see <past> <passive> :ARG1 boy <plural,definite>",
        ),
    ],
)
def test_the_tokens_of_a_graph(graph, expected, frames):
    assert tokens(graph, frames) == expected


def test_a_sentence_with_gaps_follows_its_graph():
    assert tokens("(r / rain-01)", context=["", " it ", "?"]).split() == (
        "rain <text> <gap> #1 it <gap> #2 ?".split()
    )
