"""Seeded random graphs: written and read back, laid out in other ways, and damaged."""

import gzip
import json
import random

import penman
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from penman.models.amr import model as amr_model

from amrjax.formats.alignments import add_alignments, read_aligned_penman
from amrjax.formats.kinds import read_graphs
from amrjax.runtime.errors import InputError
from tests import corpus

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
_TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\n\r"), max_size=6)


@st.composite
def graphs(draw):
    """Concepts, edges between them, and (parent, text) constants."""
    concepts = draw(
        st.lists(st.sampled_from(["go-02", "boy", "i", "x1", "猫"]), min_size=1, max_size=8)
    )
    nodes, roles = (
        st.integers(0, len(concepts) - 1),
        st.sampled_from([":ARG0", ":op1", ":consist-of"]),
    )
    edges = set(draw(st.lists(st.tuples(nodes, roles, nodes), max_size=3)))
    for node in range(1, len(concepts)):
        ends = draw(st.permutations([node, draw(st.integers(0, node - 1))]))
        edges.add((ends[0], draw(roles), ends[1]))
    texts = _TEXT | st.sampled_from(['"', "\\", ")", "# ::snt x", "a~e.1", "v0"])
    return concepts, sorted(edges), sorted(draw(st.sets(st.tuples(nodes, texts), max_size=3)))


def write(graph, letter="v", indent=None):
    concepts, edges, constants = graph
    triples = [(f"{letter}{n}", ":instance", concept) for n, concept in enumerate(concepts)]
    triples += [(f"{letter}{a}", role, f"{letter}{b}") for a, role, b in edges]
    for parent, text in constants:
        escaped = text.replace("\\", "\\\\").replace('"', '\\"')
        triples.append((f"{letter}{parent}", ":value", f'"{escaped}"'))
    return penman.encode(penman.Graph(triples), model=amr_model, indent=indent)


@seeded
@given(graphs())
def test_a_graph_survives_writing_and_reading(tmp_path_factory, graph):
    path = tmp_path_factory.getbasetemp() / "one.amr"
    path.write_bytes(write(graph).encode())
    (entry,) = read_aligned_penman(str(path))
    read, original = entry.example.graph, {n: int(v[1:]) for v, n in entry.amr.variables.items()}
    assert [read.nodes[n] for n in sorted(original, key=original.get)] == graph[0]
    assert (
        sorted((original[a], r, original[b]) for a, r, b, _ in read.edges if b in original)
        == graph[1]
    )
    assert (
        sorted((original[a], read.nodes[b]) for a, _, b, _ in read.edges if b in read.literals)
        == graph[2]
    )


@seeded
@given(
    st.lists(graphs(), min_size=1, max_size=3),
    st.sampled_from([None, -1, 0, 4]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["\n", "\n\n", "\n \t\n\n"]),
    st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_layout_names_and_line_ends_change_nothing(
    tmp_path_factory, many, indent, end, gap, encoding
):
    plain = "\n\n".join(f"# ::snt A b.\n{write(graph)}" for graph in many)
    other = gap.join(f"#  ::snt\tA b. \n{write(graph, 'zz', indent)}" for graph in many)
    path = tmp_path_factory.getbasetemp() / "other.amr.gz"
    path.write_bytes(gzip.compress(other.replace("\n", end).encode(encoding)))
    read = [entry.example for entry in read_aligned_penman(str(path))]
    assert len(read) == len(many)
    assert read == corpus.examples(plain)


RECORDS = {
    "amr": [
        f"# ::snt {s}\n# ::alignments 0-1\n{penman.encode(penman.decode(g))}\n\n"
        for s, _, g in corpus.ROWS
    ],
    "dep": [corpus.conll(sentence) + "\n" for sentence in corpus.ENGLISH],
    "srl": [corpus.conll(sentence, roles=True) + "\n" for sentence in corpus.ENGLISH],
    "variable_free": ["want :arg0 ( boy ) :arg1 ( go :arg0 boy )\n"] * 6,
}
_DAMAGE = [b"", *(bytes([x]) for x in b'()"/:#~\\-.9 \t\r\xff'), "\u2028".encode(), b"::"]


def _damaged(text, chance, damage):
    data = bytearray(text.encode())
    for _ in range(chance.randint(1, 3)):
        place = chance.randrange(len(data))
        data[place : place + chance.randint(0, 1)] = chance.choice(damage)
    return bytes(data)


@pytest.mark.parametrize("kind", RECORDS)
def test_damage_gives_a_located_error_or_every_record_and_spares_the_others(kind, tmp_path):
    path, records, chance, errors = tmp_path / "damaged", RECORDS[kind], random.Random(0), 0

    def read(second):
        path.write_bytes(records[0].encode() + second + "".join(records[2:]).encode())
        return list(read_graphs(str(path), kind, annotate=add_alignments))

    clean = [entry.example.graph for entry in read(records[1].encode())]
    for _ in range(600):
        items = read(
            _damaged(records[1].rstrip(), chance, _DAMAGE)
            + records[1][len(records[1].rstrip()) :].encode()
        )
        faults = [item for item in items if isinstance(item, InputError)]
        errors += bool(faults)
        assert all(fault.line > records[0].count("\n") for fault in faults), path.read_bytes()
        assert len(items) == len(records), path.read_bytes()
        assert [entry.example.graph for entry in (items[0], *items[2:])] == clean[:1] + clean[2:]
    assert 100 < errors < 600


@pytest.mark.parametrize("kind", RECORDS)
def test_any_damage_leaves_check_standing(kind, tmp_path, run):
    path, chance = tmp_path / "damaged", random.Random(1)
    for _ in range(100):
        path.write_bytes(
            _damaged("".join(RECORDS[kind]), chance, [*_DAMAGE, b"\n", b"\n\n", b"\0"])
        )
        failed, out, _ = run("check", path, "--kind", kind, "--json")
        read, problems = json.loads(out).values()
        assert all(problem["line"] for problem in problems)
        assert failed or len(read) == 6 or (kind == "variable_free" and len(read) > 6), (
            path.read_bytes()
        )
