"""A graph survives the way to a parser's tokens and back to PENMAN."""

import itertools

import penman
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amrjax.formats.entries import Entry
from amrjax.formats.penman_file import read_penman
from amrjax.formats.penman_writer import to_penman
from amrjax.graphs.graph_tokens import from_tokens, to_tokens
from tests import corpus

_TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\n\r"), max_size=5)
_QUOTED = (_TEXT | st.sampled_from(["Łódź", "北京", "-", "<again>", ")", "-01"])).map(
    lambda text: '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
)
_CONSTANTS = _QUOTED | st.sampled_from(["-", "+", "37", "imperative", "b", "n2", "<not>"])
_CONCEPTS = st.sampled_from(["go-02", "go-01", "go", "boy", "name", "name", "猫", "x-123", "-01"])
_ROLES = [
    ":ARG0",
    ":ARG1-of",
    ":consist-of",
    ":consist-of-of",
    ":name",
    ":op1",
    ":op2",
    ":polarity",
]


@st.composite
def trees(draw):
    """PENMAN with re-entrancies and cycles, in which variables are numbered as they appear."""
    count, triples = 0, set()

    def node(depth):
        nonlocal count
        own, count = count, count + 1
        parts = [f"(v{own} / {draw(_CONCEPTS)}"]
        for role in draw(st.lists(st.sampled_from(_ROLES), max_size=3 * (depth < 3), unique=True)):
            kind, other = draw(st.integers(0, 2)), draw(st.integers(0, count - 1))
            if kind == 0:
                triples.add(frozenset((own, count)))
                parts.append(f"{role} {node(depth + 1)}")
            elif kind == 1 and frozenset((own, other)) not in triples:
                triples.add(frozenset((own, other)))
                parts.append(f"{role} v{other}")
            else:
                parts.append(f"{role} {draw(_CONSTANTS)}")
        return " ".join(parts) + ")"

    return node(0)


def graph_of(text):
    return corpus.examples(text)[0].graph


def round_trip(graph):
    return to_penman(from_tokens(to_tokens(graph)))


def normalised(text):
    tree = next(penman.iterparse([text]))  # In a list, a form feed does not end the line.
    tree.reset_variables("v{i}")
    for _, branches in tree.nodes():
        branches[1:] = sorted(branches[1:], key=lambda x: x != (":polarity", "-"))
    return penman.format(tree, indent=None)


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        (
            "(w / want-01 :ARG0 (b / boy) :ARG1 (g / go-02 :polarity - :ARG0 b))",
            "want -01 :ARG0 boy ) :ARG1 go -02 <not> :ARG0 <again> boy",
        ),
        (
            "(w / want-01 :ARG1 (g / go-02 :ARG0 (b / boy)) :polarity -)",
            "want -01 <not> :ARG1 go -02 :ARG0 boy",
        ),
        (
            '(c / city :wiki "Q1" :name (n / name :op1 "New" :op2 "York") :mod "7" :quant 7)',
            "city <name> New York :mod <quoted> 7 :quant <bare> 7",
        ),
        (
            "(a / and :op1 (c / cat) :op2 (d / cat :ARG0-of (s / see-01 :ARG1 d :ARG2 c)))",
            "and :op1 cat ) :op2 cat :ARG0-of see -01 :ARG1 <again> cat <next> :ARG2 <again> cat",
        ),
        (
            "(w / want-01 :ARG0 b :ARG1 (g / go-02 :ARG0 (b / boy :mod (o / old))))",
            "want -01 :ARG0 boy :mod old ) ) :ARG1 go -02 :ARG0 <again> boy",
        ),
    ],
)
def test_the_tokens_of_a_graph(graph, expected):
    assert " ".join(token.text for token in to_tokens(graph_of(graph))) == expected


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(trees())
def test_only_the_names_of_variables_and_the_places_of_negations_change(text):
    assert normalised(round_trip(graph_of(text))) == normalised(text)


@pytest.mark.parametrize(
    "pattern",
    ["**/*.amr", "**/*.penman", "**/amr.*", "downloads/*amr*.txt", "*/bio/*.txt", "*/soteu/*.csv"],
)
def test_the_first_graphs_of_every_corpus_survive(shared, pattern):
    corpora = (read_penman(str(path)) for path in (shared / "data").glob(pattern))
    entries = [entry for each in corpora for entry in itertools.islice(each, 140)]
    assert len(entries) >= 140 and all(isinstance(entry, Entry) for entry in entries)
    for graph in (entry.example.graph for entry in entries):
        text = round_trip(graph)
        assert normalised(text) == normalised(to_penman(graph))
        again = graph_of(text)
        assert sorted(again.nodes) == sorted(graph.nodes) and len(again.edges) == len(graph.edges)
