import pytest

from amrjax.english.steering import Predicate, steer
from amrjax.graphs.frames import Frames, Role

# The sentence is "The ice left Mira cold".
FRAMES = Frames.of({"leave-13": dict.fromkeys([":ARG0", ":ARG1", ":ARG2"], Role())})
PARSE = "(l / leave-11 :ARG0 (i / ice) :ARG2 (p / person))"
SPANS = {"l": (8, 12), "i": (4, 7), "p": (13, 17)}
ROLES = {":ARG0": (0, 7), ":ARG1": (13, 17)}


def test_the_labelled_frame_and_roles_replace_the_parsers():
    steered = steer(PARSE, SPANS, Predicate("leave-13", (8, 12), ROLES), FRAMES)
    assert steered == "(l / leave-13 :ARG0 (i / ice) :ARG1 (p / person))"


@pytest.mark.parametrize(
    "predicate",
    [
        Predicate("leave-13", (8, 12), ROLES | {":ARG2": (18, 22)}),
        Predicate("leave-13", (8, 12), {":ARG0": (0, 17)}),
        Predicate("leave-13", (18, 22), ROLES),
    ],
)
def test_a_parse_with_another_structure_is_dropped(predicate):
    assert steer(PARSE, SPANS, predicate, FRAMES) is None


def test_a_frame_that_amr_lacks_changes_nothing():
    assert steer(PARSE, SPANS, Predicate("be-01", (8, 12), ROLES), FRAMES) == PARSE
