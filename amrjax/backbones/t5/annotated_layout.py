"""Adds to the compact layout what a writer needs to know, and AMR does not say.

Values are worded by code, a numbered role has its meaning, and a node has its grammar. The graph
may be followed by a sentence with gaps, which the decoder then fills.
"""

import dataclasses
import re
from collections.abc import Sequence

from amrjax.backbones.t5 import compact_layout
from amrjax.backbones.t5.compact_layout import Labels, Token, compact_tokens, to_piece_graph
from amrjax.english.gaps import gap_marker
from amrjax.english.value_words import word_values
from amrjax.features.piece_graph import PieceGraph
from amrjax.features.pieces import Pieces
from amrjax.graphs.frames import Frames
from amrjax.graphs.grammar import FEATURES, GROUPS, NOUN_FEATURES
from amrjax.graphs.graph import SENSE, Graph
from amrjax.graphs.modality import MODALS
from amrjax.graphs.role_meanings import TAG_MEANINGS, unusual_meaning

_TEXT, _GAP = "<text>", "<gap>"
_MORE_ROLES = """
    :century :compared-to :decade :era :extent :quarter :range :scale :season :timezone
    :concession-of :condition-of :degree-of :duration-of :purpose-of :source-of :topic-of
"""
SYMBOLS = (
    *compact_layout.SYMBOLS,
    *_MORE_ROLES.split(),
    *(f"<{meaning}>" for meaning in TAG_MEANINGS),
    *(f"<{feature}>" for feature in FEATURES),
    *(f"<{number},{article}>" for number in GROUPS["number"] for article in GROUPS["definiteness"]),
    _TEXT,
    _GAP,
)
"""Symbol n has the id `len(pieces) + n`. Stored weights depend on this order."""
_KIND_OF_VALUE = re.compile(r"(.+)-(entity|quantity)")


def lay_out_with_annotations(
    graph: Graph, pieces: Pieces, frames: Frames, context: Sequence[str] = ()
) -> PieceGraph:
    """Returns the ids of `annotated_tokens`, and the end token."""
    return to_piece_graph(annotated_tokens(graph, frames, context), graph, pieces, SYMBOLS)


def annotated_tokens(graph: Graph, frames: Frames, context: Sequence[str] = ()) -> list[Token]:
    """Linearises a graph as in `take <past> :ARG1 monetary-quantity £40 :ARG2 <source> baker`.

    `context` is the text before, between and after some gaps. It belongs to no node.
    """
    tokens, outside = compact_tokens(graph, _Annotated(graph, frames)), len(graph.nodes)
    for number, text in enumerate(context):
        tokens.append(Token(_GAP if number else _TEXT, outside, is_symbol=True))
        if text := f"{gap_marker(number) if number else ''} {text}".strip():
            tokens.append(Token(text, outside))
    return tokens


class _Annotated(Labels):
    """Writes each node with its values and its grammar, and each role with its meaning."""

    def __init__(self, graph: Graph, frames: Frames) -> None:
        super().__init__(graph)
        self._frames, self._words = frames, dict[int, str]()
        self._parts: dict[int, list[Token]] = {}
        for value in word_values(graph):
            if value.kind in ("date", "measure"):  # These stand whole behind their entity.
                parts = [Token(words, node, True) for node, words in value.parts]
                if " " not in value.text or value.text.lstrip("-")[0] in "$€£":
                    parts = [Token(value.text, value.parts[-1][0], True)]
                self._parts[value.entity] = parts
                self.attached |= {node for node, _ in value.parts}
            else:
                self._words |= dict(value.parts)
        kept = tuple(edge for edge in self.rest.edges if edge.child not in self.attached)
        self.rest = dataclasses.replace(self.rest, edges=kept)

    def role(self, role: str, node: int, above: int) -> list[Token]:
        tokens = (
            [Token(role, node, is_symbol=True)]
            if role in SYMBOLS
            else super().role(role, node, above)
        )
        if not re.fullmatch(r":ARG\d(-of)?", role):
            return tokens
        predicate = self._graph.nodes[node if role.endswith("-of") else above]
        if predicate in MODALS or SENSE.sub("", predicate) in SYMBOLS:
            return tokens  # These are so common that the network knows their roles by number.
        if not (meaning := unusual_meaning(predicate, role.removesuffix("-of"), self._frames)):
            return tokens
        is_symbol = meaning in TAG_MEANINGS
        return [
            *tokens,
            Token(f"<{meaning}>" if is_symbol else f"{meaning}:", node, False, is_symbol),
        ]

    def first_mention(self, node: int) -> list[Token]:
        tags = self._graph.tags(node)
        features = [f"<{x}>" for x in tags if x not in NOUN_FEATURES]
        of_noun = [x for x in tags if x in NOUN_FEATURES]
        if of_noun and not (of_noun == ["singular"] and self._names_of[node]):
            features.append(f"<{','.join(of_noun)}>")
        grammar = [Token(x, node, is_symbol=True) for x in features]
        return [*super().first_mention(node), *self._parts.get(node, ()), *grammar]

    def _label(self, node: int) -> list[Token]:
        if node in self._words:
            return [Token(self._words[node], node, True)]
        label = self._graph.nodes[node]
        kind = node not in self._graph.literals and _KIND_OF_VALUE.fullmatch(label)
        roles = (x.role for x in self._graph.edges if kind and x.parent == node)
        if kind and label not in SYMBOLS and {":value", ":quant", ":unit"}.isdisjoint(roles):
            # With no value to write, the sentence names the kind, as in "the phone number".
            return [Token(kind[1].replace("-", " "), node, True)]
        return super()._label(node)
