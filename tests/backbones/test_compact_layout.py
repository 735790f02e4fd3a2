import pytest

from amrjax.backbones.registry import open_backbone
from amrjax.backbones.t5.compact_layout import SYMBOLS, compact_tokens
from amrjax.config.model import ModelSettings
from amrjax.features.piece_graph import NO_NODE
from amrjax.features.pieces import END
from amrjax.graphs.frames import Frames
from tests import corpus, tiny_t5

ANA = '(p / person :name (n / name :op1 "Ana" :op2 "Ruiz"))'


def graph_of(text):
    return corpus.examples(text)[0].graph


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        (
            f"(w / want-01 :ARG0 {ANA} :ARG1 (g / go-02 :ARG0 p :polarity -) :time (t / today))",
            "want :ARG0 person :name Ana Ruiz :ARG1 ( not go :ARG0 <again> Ana Ruiz ) :time today",
        ),
        (
            "(g / give-up-07 :ARG0 (i / i :ARG0-of (r / run-02 :prep-against (w / wind))))",
            "give up :ARG0 ( I :ARG0-of ( run against: wind",
        ),
        (
            "(d / date-entity :month 6 :day 6 :year 12000 :weekday (f / friday))",
            "date-entity :month June :day 6 :year 12000 :weekday Friday",
        ),
        (
            "(a / and :quant 2500000 :quant 25000 :quant 1234500 :quant 48213 :quant 3000000000)",
            "and :quant 2.5 million :quant 25,000 :quant 1,234,500 :quant 48213 :quant 3 billion",
        ),
        (
            '(c / city :name (n / name :op1 "Old-town" :mod (f / former)))',
            "city :name ( Old-town :mod former",
        ),
        ('(n / name :op1 ")")', ")"),
        (
            "(r / request-confirmation-91 :ARG8 (v / volume-quantity :op7 truth-value))",
            "amr-unknown :ARG5 ( mass-quantity :op5 truth-value",
        ),
        ("(d / day :month 13 :polarity (a / amr-unknown))", "day :month 13 :polarity amr-unknown"),
    ],
)
def test_the_tokens_of_a_graph(graph, expected):
    assert " ".join(token.text for token in compact_tokens(graph_of(graph))) == expected


def test_a_name_that_looks_like_a_symbol_is_text():
    tokens = compact_tokens(graph_of('(s / ship :name (n / name :op1 "date-entity" :op2 ":mod"))'))
    assert [token.is_symbol for token in tokens] == [False, True, False, False]


def test_every_node_of_a_corpus_is_written():
    for example in corpus.examples():
        graph = example.graph
        written = {token.node for token in compact_tokens(graph) if token.is_label}
        assert written == {n for n, label in enumerate(graph.nodes) if label != "name"}


def test_a_symbol_takes_one_position_after_the_subwords(tmp_path):
    folder = str(tiny_t5.write(tmp_path / "t5"))
    backbone = open_backbone(ModelSettings(pretrained=folder, layout="compact"))
    pieces = backbone.new_pieces([], 0)
    laid_out = backbone.lay_out(graph_of("(s / see-01 :ARG1 (a / amr-unknown))"), pieces, Frames())
    see, symbols = pieces.encode("see"), [SYMBOLS.index(x) for x in (":ARG1", "amr-unknown")]
    assert laid_out.ids == [*see, *(len(pieces) + x for x in symbols), END]
    assert laid_out.nodes == [0] * len(see) + [NO_NODE, 1, NO_NODE]
    assert laid_out.vertices == [1] * len(see) + [2, 2, 0]
