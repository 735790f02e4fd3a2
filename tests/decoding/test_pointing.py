"""Whatever a decoder prefers, an anchored parser's constants are its sentence's own."""

import random

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from amrjax.config.search import SearchSettings
from amrjax.decoding.beam import beam_search
from amrjax.decoding.grammar import GraphGrammar
from amrjax.decoding.pointing import PointAtAnchors
from amrjax.decoding.results import WrittenGraph
from amrjax.english.aligner import Aligner
from amrjax.english.anchoring import anchor_graph
from amrjax.english.anchors import UNSPELLED_CONSTANTS, Anchors
from amrjax.features.anchor_table import encode_anchors
from amrjax.features.batch import Lengths
from amrjax.features.buckets import Bucket
from amrjax.features.pieces import END, Pieces
from amrjax.features.relations import Relations
from amrjax.features.vocabulary import Vocabulary, WordList
from amrjax.formats.amr import read_graph
from amrjax.formats.penman_writer import to_penman
from amrjax.graphs.graph_tokens import ABOVE, BARE, MARKERS, NAME, QUOTED, SENSES
from amrjax.models.interface import Cache, Step
from amrjax.pipelines.parse_reading import read_parse
from tests import corpus

SYMBOLS = (*MARKERS, ABOVE, *SENSES, ":ARG0", ":ARG1", ":quant", ":mod")
NAMES = ["Amara", "Иван", "Łódź", "北京", "O'Neil", "Ann", "Anna"]


@pytest.fixture(scope="module")
def vocabulary():
    pieces = Pieces.learn(corpus.ENGLISH, 320)
    return Vocabulary(None, pieces, Relations(), WordList(), WordList(), Aligner(), SYMBOLS)


def search(vocabulary, sentences, logits, limits, penalty=0, beam=3):
    """Returns each sentence's anchors and graphs, given its logits at each position."""
    target, anchors = vocabulary.graph_pieces, [Anchors.of(x, vocabulary) for x in sentences]
    tables = [encode_anchors(x, target.pieces, dict.fromkeys(x.required, penalty)) for x in anchors]
    name, quoted, bare = (target.symbol_ids[x] for x in (NAME, QUOTED, BARE))
    bucket = Bucket(np.arange(len(tables)), len(tables), Lengths(16, 16, 16, 0, 0, 0))
    pointing = PointAtAnchors(tables, (name, quoted), bare, len(target.pieces)).for_batch(bucket)

    def step(cache, previous, position):
        own = jnp.asarray(logits)[:, None, position]
        return Step(jnp.broadcast_to(own, (*previous.shape, own.shape[-1]))), cache

    constraints, settings = [GraphGrammar.of(target, (), 0), pointing], SearchSettings(beam=beam)
    arguments = (Cache((), ()), jnp.array(limits), logits.shape[1], settings, constraints)
    found = jax.jit(lambda: beam_search(step, *arguments))()
    rows = zip(found.pieces.tolist(), found.scores.tolist(), strict=True)
    graphs = [
        [target.decode(ids[: ids.index(END)]) for ids, x in zip(*row, strict=True) if x > -np.inf]
        for row in rows
    ]
    return zip(anchors, graphs, strict=True)


def scripted(vocabulary, ids, length=60, margin=20.0):
    logits = np.zeros((1, length, len(vocabulary.pieces) + len(SYMBOLS)), np.float32)
    logits[0, np.arange(len(ids)), ids] = margin
    return logits


@pytest.mark.parametrize("beam", [1, 3])
def test_every_value_and_name_is_in_the_graph_or_the_warnings_and_none_is_invented(
    vocabulary, beam
):
    chance, cases = random.Random(beam), []
    for _ in range(100):
        number, (first, name) = chance.randrange(2, 10**7), chance.sample(NAMES, 2)
        form, constant = chance.choice(
            [
                (f"{number:,}", number),
                (f"£{number}", number),
                (f"{number}.5 million", f"{number}500000"),
            ]
        )
        frame = chance.choice(["{} sold {} to {}.", "Did {} owe {} in {}?", "{} ({}) met {}"])
        cases.append((frame.format(first, form, name), form, str(constant), name))
    size = len(vocabulary.pieces) + len(SYMBOLS)
    logits = np.random.default_rng(beam).normal(size=(len(cases), 40, size)).astype(np.float32)
    logits[..., len(vocabulary.pieces) :] += 2 * ~np.isin(SYMBOLS, SENSES)
    logits[..., END] -= 5
    limits, placed = [chance.randrange(2, 41) for _ in cases], 0
    found = search(vocabulary, [x[0] for x in cases], logits, limits, beam=beam)
    for (sentence, form, constant, name), (anchors, graphs) in zip(cases, found, strict=True):
        assert graphs
        for written in graphs:
            parse = read_parse(WrittenGraph(written, 0, False), anchors, vocabulary).hypothesis
            graph, warnings = read_graph(parse.text), " ".join(parse.warnings)
            constants = {word for n in graph.literals for word in graph.nodes[n].split()}
            assert all(x in sentence or x in (constant, *UNSPELLED_CONSTANTS) for x in constants)
            is_in_a_string = set(form.strip("£").split()) <= constants
            assert constant in constants or is_in_a_string or form in warnings
            assert name in constants or name in warnings
            assert all(edge.parent != edge.child for edge in graph.edges)
            placed += constant in constants
    assert placed >= 3


def test_a_whole_target_with_its_reentrancies_is_allowed(vocabulary):
    sentence = "Anna and Ann Lee saw 4.7 million cats and a dog."
    graph = (
        '(s / see-01 :ARG0 (p / person :name (n / name :op1 "Anna")) :ARG1 (p2 / person'
        ' :name (n2 / name :op1 "Ann" :op2 "Lee") :mod p) :mod (c / cat :quant 4700000 :ARG0 p2)'
        " :quant (c2 / cat :mod (d / dog) :ARG0 c) :ARG1 c2)"
    )
    target = anchor_graph(read_graph(graph), Anchors.of(sentence, vocabulary)).graph
    ids = [*vocabulary.graph_pieces.encode(target), END]
    ((anchors, (best, *_)),) = search(vocabulary, [sentence], scripted(vocabulary, ids, 120), [120])
    parse = read_parse(WrittenGraph(best, 0, False), anchors, vocabulary).hypothesis
    assert parse.text == to_penman(read_graph(graph))


@pytest.mark.parametrize(("penalty", "constants"), [(0, set()), (20, {"7"})])
def test_a_penalty_brings_in_a_value_that_the_decoder_would_leave_out(
    vocabulary, penalty, constants
):
    whole = vocabulary.graph_pieces.encode(read_graph("(c / cat :quant 7)"))
    logits = scripted(vocabulary, [*whole, END])
    logits[0, len(vocabulary.pieces.encode("cat")), END] = 22
    ((_, (best, *_)),) = search(vocabulary, ["7 cats"], logits, [60], penalty)
    assert {best.nodes[n] for n in best.literals} == constants
