import pytest

from amrjax.english.aligner import Aligner
from amrjax.english.written_tenses import unwritten_tenses
from amrjax.formats.amr import read_graph
from amrjax.graphs.tenses import with_tense

SAYS = "(s / say-01 :ARG0 (b / boy) :ARG1 (r / rain-01))"
CAN = "(p / possible-01 :ARG1 (s / swim-01 :ARG0 (b / boy)))"
BOTH = "(a / and :op1 (s / sing-01 :ARG0 (b / boy)) :op2 (d / dance-01 :ARG0 (g / girl)))"


@pytest.mark.parametrize(
    ("graph", "tense", "tagged", "is_written"),
    [
        (SAYS, "past", "The boy said/past it rains/present", True),
        (SAYS, "past", "The boy says/present it rained/past", False),
        (SAYS, "past", "The boy says/present it could rain", False),
        (SAYS, "future", "The boy saying it", False),
        (BOTH, "past", "The boy sang/past and the girl danced/past", True),
        (BOTH, "past", "The boy sang/past and the girl dances/present", False),
        (CAN, "present", "The boy can swim", True),
        (CAN, "past", "The boy could swim", True),
        (CAN, "past", "The boy can swim", False),
        (CAN, "future", "The boy could swim", False),
        (CAN, "future", "The boy will be able/future to swim", True),
    ],
)
def test_a_main_clause_needs_its_tense(graph, tense, tagged, is_written):
    words, tags = zip(
        *((x, rest) for x, *rest in (x.split("/") for x in tagged.split())), strict=True
    )
    lacking = unwritten_tenses(with_tense(read_graph(graph), tense), words, tags, Aligner())
    assert lacking == ([] if is_written else [tense])
