import dataclasses
import json
import pickle

import pytest

from amrjax.formats.amr import read_graph
from amrjax.graphs.frames import Frames, Role

GIVE_UP = {":ARG0": Role("PAG", "quitter"), ":ARG1": Role("PPT", "habit | hope")}
FRAMES = Frames.of({"rain-01": {}, "give-up-07": GIVE_UP})


def test_frames_are_a_collection_of_names_with_roles():
    assert list(FRAMES) == ["give-up-07", "rain-01"] and len(FRAMES) == 2
    assert "rain-01" in FRAMES and "rain-02" not in FRAMES
    assert FRAMES.roles("give-up-07") == GIVE_UP
    assert FRAMES.roles("rain-01") == FRAMES.roles("rain-02") == {}
    assert not Frames() and Frames.from_table({}) == Frames()
    with pytest.raises(dataclasses.FrozenInstanceError):
        FRAMES._table = {}


def test_the_stored_table_keeps_its_form():
    table = {"give-up-07": ["0|PAG|quitter", "1|PPT|habit | hope"], "rain-01": []}
    assert FRAMES.to_table() == table


def test_equal_content_has_one_hash_and_repr():
    for copy in (
        Frames.of({"give-up-07": dict(reversed(GIVE_UP.items())), "rain-01": {}}),
        Frames.from_table(json.loads(json.dumps(FRAMES.to_table()))),
        pickle.loads(pickle.dumps(FRAMES)),
    ):
        assert (copy, hash(copy), repr(copy)) == (FRAMES, hash(FRAMES), repr(FRAMES))
    other = Frames.of({"rain-01": {}, "give-up-07": GIVE_UP | {":ARG0": Role("PAG", "loser")}})
    assert other != FRAMES and repr(other) != repr(FRAMES) and len(repr(FRAMES)) < 40


def test_graphs_add_only_what_is_missing():
    graph = read_graph(
        '(c / company :ARG1-of (f / found-01 :mod "a-10") :ARG3 (g / give-up-07 :ARG0 c :ARG2 f))'
    )
    frames = FRAMES.with_graphs([graph])
    assert list(frames) == ["found-01", "give-up-07", "rain-01"]
    assert frames.roles("found-01") == {":ARG1": Role("", "")}
    assert frames.roles("give-up-07") == GIVE_UP | {":ARG2": Role("", "")}
    assert frames.unknown_in(graph) == [] and FRAMES.roles("give-up-07") == GIVE_UP


@pytest.mark.parametrize(
    ("graph", "messages"),
    [
        ('(g / give-up-07 :ARG0 (b / band :consist-of (p / person) :mod "a-10"))', []),
        ("(m / maraud-00 :ARG0 (p / person))", []),
        ("(r / rain-02 :ARG1 (r2 / rain-02))", ["the frame rain-02 is unknown"]),
        (
            "(b / boy :ARG4-of (g / give-up-07))",
            ["the frame give-up-07 has no :ARG4; it has :ARG0, :ARG1"],
        ),
        ("(r / rain-01 :ARG1 3)", ["the frame rain-01 has no :ARG1; it has no numbered roles"]),
        (
            "(r / rain-01 :arg0 (b / boy :locaton-of r :ARG1-of-of r))",
            [f"AMR has no role {role}" for role in (":arg0", ":locaton-of", ":ARG1-of-of")],
        ),
    ],
)
def test_what_is_unknown_is_named_once(graph, messages):
    assert FRAMES.unknown_in(read_graph(graph)) == messages


def test_roles_are_in_the_order_of_their_numbers():
    graph = read_graph("(p / publication-91 :ARG10 (a / press) :ARG2 (b / abstract))")
    assert list(Frames().with_graphs([graph]).roles("publication-91")) == [":ARG2", ":ARG10"]
