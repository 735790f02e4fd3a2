"""Beam search under the graph grammar, with scripted decoders in place of a network."""

import itertools

import jax
import jax.numpy as jnp
import numpy as np
import penman
import pytest

from amrjax.config.search import SearchSettings
from amrjax.decoding.beam import beam_search
from amrjax.decoding.grammar import MAX_DEPTH, GraphGrammar
from amrjax.features.graph_pieces import GraphPieces
from amrjax.features.pieces import END, Pieces
from amrjax.formats.penman_writer import to_penman
from amrjax.graphs.graph_tokens import MARKERS, SENSES
from amrjax.models.interface import Cache, Step
from tests import corpus

ROLES = (":ARG0", ":ARG1", ":ARG1-of", ":mod", ":quant", ":op1", ":op2")
GRAPHS = [
    *corpus.GRAPHS,
    "(a / and :op1 (c / cat) :op2 (c2 / cat :ARG1-of (s / see-01 :ARG0 c :mod c2 :op1 a)))",
    '(c / cat :mod (c2 / cats :mod (c3 / cat-01 :mod c :quant "1 (a)" :op1 c2)) :op2 c3)',
]


@pytest.fixture(scope="module")
def target():
    return GraphPieces(Pieces.learn(corpus.ENGLISH, 320), (*MARKERS, *SENSES, *ROLES))


def search(target, logits, limits, known=(), penalty=0.0):
    """Returns each row's hypotheses as PENMAN, given its logits at each position."""

    def step(cache, previous, position):
        own = jnp.asarray(logits)[:, None, position]
        return Step(jnp.broadcast_to(own, (*previous.shape, own.shape[-1]))), cache

    grammar, settings = GraphGrammar.of(target, known, penalty), SearchSettings(beam=3)
    beams = jax.jit(
        lambda: beam_search(
            step, Cache((), ()), jnp.array(limits), logits.shape[1], settings, [grammar]
        )
    )()
    return [
        [
            to_penman(target.decode(ids[: ids.index(END)]))
            for ids, x in zip(*row, strict=True)
            if x > -np.inf
        ]
        for row in zip(beams.pieces.tolist(), beams.scores.tolist(), strict=True)
    ]


def size(target):
    return len(target.pieces) + len(target.symbols)


def wanting(target, sequences, length):
    """Logits under which each row prefers one sequence of ids."""
    logits = np.zeros((len(sequences), length, size(target)), np.float32)
    for row, ids in zip(logits, sequences, strict=True):
        row[range(len(ids) + 1), [*ids, END]] = 30
    return logits


def test_every_output_is_a_graph_under_any_logits_and_any_limit(target):
    chance, rows = np.random.default_rng(0), 300
    logits = chance.normal(0, 2, (rows, 24, size(target))).astype(np.float32)
    structure = [target.symbol_ids[x] for x in (*MARKERS, *ROLES)]
    logits[..., structure] += chance.uniform(2, 9, (rows, 1, len(structure)))
    logits[..., END] -= 30
    beams = search(target, logits, np.arange(rows) % 23 + 2)
    assert all(beams)
    texts = [text for beam in beams for text in beam]
    examples = corpus.examples("\n\n".join(texts))
    assert len(examples) == len(texts) and sum(x.graph.reentrancies() > 0 for x in examples) > 50
    for text in texts:
        penman.encode(penman.decode(text))  # It refuses a graph that is not connected.


def test_a_real_graph_is_allowed_with_no_room_to_spare(target):
    sequences = [target.encode(x.graph) for x in corpus.examples("\n\n".join(GRAPHS))]
    limits = [len(ids) + 1 for ids in sequences]
    beams = search(target, wanting(target, sequences, max(limits)), limits)
    assert [beam[0] for beam in beams] == [
        to_penman(x.graph) for x in corpus.examples("\n\n".join(GRAPHS))
    ]


def test_a_graph_stays_within_the_depth_that_the_reader_takes(target):
    word = target.pieces.encode("The")
    ids = [*word, target.symbol_ids[":mod"]] * 250 + word
    ((best, *_),) = search(target, wanting(target, [ids], len(ids) + 1), [len(ids) + 1])
    assert max(itertools.accumulate((x == "(") - (x == ")") for x in best)) == MAX_DEPTH
    assert len(corpus.examples(best)) == 1


@pytest.mark.parametrize(
    ("known", "expected"), [(["see-01"], "see-01"), (["see-02"], "see-02"), (["sea-01"], "see-02")]
)
def test_a_known_frame_wins_a_close_contest(target, known, expected):
    word = target.pieces.encode("see")
    logits = wanting(target, [[*word, target.symbol_ids["-02"]]], 12)
    logits[0, len(word), target.symbol_ids["-01"]] = 29
    assert search(target, logits, [12], known, penalty=3.0)[0][0] == f"(s / {expected})"
