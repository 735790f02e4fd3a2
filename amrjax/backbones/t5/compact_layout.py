"""Linearises a graph for T5 in few positions, with AMR's own labels kept apart from English.

Roles and conventional concepts such as `date-entity` are symbols: each takes one position, and has
a trained embedding. The decoder cannot write a symbol, so it cannot copy one into a sentence.
"""

import dataclasses
import functools
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from amrjax.english.spelling import spell_concept, spell_constant
from amrjax.features.piece_graph import NO_NODE, PieceGraph, edges_between_vertices
from amrjax.features.pieces import END, UNKNOWN, Pieces
from amrjax.graphs.content import names
from amrjax.graphs.graph import Graph
from amrjax.graphs.linearise import walk

_AGAIN = "<again>"
_INVERTIBLE = "ARG0 ARG1 ARG2 ARG3 ARG4 consist instrument location manner part poss quant time"
_ROLES = """
    ARG5 accompanier age beneficiary concession condition day dayperiod degree destination direction
    domain duration example frequency li medium mod mode month name op1 op2 op3 op4 op5 ord path
    polarity polite purpose snt1 snt2 snt3 source topic unit value weekday year
"""
_CONCEPTS = """
    amr-unknown be-located-at date-entity date-interval distance-quantity have-degree have-org-role
    have-quant have-rel-role imperative mass-quantity monetary-quantity multi-sentence
    ordinal-entity percentage-entity rate-entity temporal-quantity
"""
SYMBOLS = (
    _AGAIN,
    *(f":{role}{ending}" for role in _INVERTIBLE.split() for ending in ("", "-of")),
    *(f":{role}" for role in _ROLES.split()),
    *_CONCEPTS.split(),
)
"""Symbol n has the id `len(pieces) + n`. Stored weights depend on this order."""

# A label that is too rare to learn an embedding of its own borrows the symbol that is nearest in
# meaning. Spelled out, it would be copied into the sentence.
_BORROWED_SYMBOLS = {
    r":ARG[6-9]": ":ARG5",
    r":ARG[5-9]-of|:op\d+-of": ":ARG4-of",
    r":op\d+": ":op5",
    r":snt\d+": ":snt3",
    r":mod-of": ":domain",
    r":domain-of": ":mod",
    r":subevent|have-part": ":part",
    r":subevent-of": ":part-of",
    r"have-concession": ":concession",
    r"have-condition": ":condition",
    r"have-frequency": ":frequency",
    r"have-manner": ":manner",
    r"have-mod": ":mod",
    r"have-polarity": ":polarity",
    r"have-purpose": ":purpose",
    r"be-from": ":source",
    r"be-temporally-at": ":time",
    r"relative-position": ":direction",
    r"(string|score|url|phone-number|email-address)-entity": ":value",
    r"[a-z-]+-quantity": "mass-quantity",
    r"interrogative|request-confirmation|request-response|truth-value": "amr-unknown",
}


class Token(NamedTuple):
    """A token of the compact layout. A role, a bracket or a marker belongs to the node after it.

    Attributes:
        text: What the encoder reads.
        node: The node whose relations the token has.
        is_label: Whether the token is the node's own label, with which a word can be aligned.
        is_symbol: Whether the text is one of `SYMBOLS`. Any other text is cut into subwords.
    """

    text: str
    node: int
    is_label: bool = False
    is_symbol: bool = False


def lay_out_compactly(graph: Graph, pieces: Pieces) -> PieceGraph:
    """Returns the ids of `compact_tokens`, and the end token, which serves as the NULL node."""
    return to_piece_graph(compact_tokens(graph), graph, pieces, SYMBOLS)


def to_piece_graph(
    tokens: Sequence[Token], graph: Graph, pieces: Pieces, symbols: Sequence[str]
) -> PieceGraph:
    """Cuts the tokens of a graph into subwords, and adds the end token."""
    rows: list[tuple[int, int, int]] = []
    for text, node, is_label, is_symbol in tokens:
        ids = [len(pieces) + symbols.index(text)] if is_symbol else pieces.encode(text) or [UNKNOWN]
        if text in ("(", ")") and not is_label:
            ids = ids[-1:]  # T5 would spend a subword on the space before a bracket.
        rows += [(x, node if is_label else NO_NODE, node + 1) for x in ids]
    ids, nodes, vertices = map(list, zip(*rows, (END, NO_NODE, 0), strict=True))
    edges = edges_between_vertices(graph, [*range(1, len(graph.nodes) + 1)])
    return PieceGraph(ids, nodes, vertices, edges)


def compact_tokens(graph: Graph, labels: "Labels | None" = None) -> list[Token]:
    """Linearises a graph as in `want :ARG0 person :name Ana :ARG1 ( not go :ARG0 <again> Ana`.

    A negation stands before its concept and a name after it, and neither needs brackets. A
    re-entrant node is marked `<again>`. The closing brackets at the very end are left out.
    """
    labels = labels or Labels(graph)
    tokens, seen, open_nodes = list[Token](), set(), [0]
    for kind, text, node in walk(labels.rest):
        if kind == "role":
            tokens += labels.role(text, node, open_nodes[-1])
        elif kind == "bracket":
            tokens.append(Token(text, node))
            open_nodes = [*open_nodes, node] if text == "(" else open_nodes[:-1]
        elif node not in labels.attached:
            tokens += labels.later_mention(node) if node in seen else labels.first_mention(node)
            seen.add(node)
    while tokens and tokens[-1].text == ")" and not tokens[-1].is_label:
        tokens.pop()
    return tokens


class Labels:
    """Writes each node of a graph, together with its negation and its name.

    Attributes:
        attached: The nodes that are written as part of another node.
        rest: The graph without the edges to those nodes.
    """

    def __init__(self, graph: Graph) -> None:
        self._graph, self._names = graph, names(graph)
        self._roles = {edge.child: edge.role for edge in graph.edges}
        self._negations, self._names_of = defaultdict(list), defaultdict(list)
        self.attached = {part for name in self._names.values() for part in name.nodes}
        edges = [edge for edge in graph.edges if edge.child not in self.attached]
        degrees = Counter(node for edge in edges for node in (edge.parent, edge.child))
        for parent, role, child, inverted in edges:
            if (role, graph.nodes[child]) == (":polarity", "-") and child in graph.literals:
                self._negations[parent].append(child)
                self.attached.add(child)
            elif role == ":name" and child in self._names and degrees[child] == 1 and not inverted:
                self._names_of[parent].append(child)
                self.attached.add(child)
        kept = tuple(edge for edge in edges if edge.child not in self.attached)
        self.rest = dataclasses.replace(graph, edges=kept)

    def role(self, role: str, node: int, above: int) -> list[Token]:
        """Returns the role that is written under the node `above`, and leads to `node`."""
        symbol = _symbol_of(role)
        return [Token(symbol or _spell_role(role), node, False, bool(symbol))]

    def first_mention(self, node: int) -> list[Token]:
        """Returns a node's negation, its label and its name."""
        tokens = [Token("not", x, True) for x in self._negations[node]] + self._label(node)
        for name in self._names_of[node]:
            tokens += [Token(":name", name, is_symbol=True), *self._label(name)]
        return tokens

    def later_mention(self, node: int) -> list[Token]:
        """Returns the marker of a re-entrancy, and the node's name or else its label."""
        return [Token(_AGAIN, node, is_symbol=True), *self._label([*self._names_of[node], node][0])]

    def _label(self, node: int) -> list[Token]:
        graph, word = self._graph, self._graph.word(node)
        if node in self._names:
            return [Token(graph.word(part), part, True) for part in self._names[node].nodes]
        role, is_literal = self._roles.get(node), node in graph.literals
        if (not is_literal or role == ":mode") and (symbol := _symbol_of(word)):
            return [Token(symbol, node, True, True)]
        return [Token((spell_constant if is_literal else spell_concept)(word, role), node, True)]


@functools.lru_cache(maxsize=10_000)
def _symbol_of(label: str) -> str | None:
    """Returns the symbol for a role or a concept, or None if it is spelled out."""
    if label in SYMBOLS:
        return label
    borrowed = (x for pattern, x in _BORROWED_SYMBOLS.items() if re.fullmatch(pattern, label))
    return next(borrowed, None)


def _spell_role(role: str) -> str:
    return f"{role.removeprefix(':').removeprefix('prep-').replace('-', ' ')}:"
