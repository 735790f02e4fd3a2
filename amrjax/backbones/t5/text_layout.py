"""Linearises a graph as plain text for T5, and aligns the target sentence with that text."""

import re
from collections.abc import Sequence

from amrjax.features.piece_graph import NO_NODE, PieceGraph, edges_between_vertices
from amrjax.features.pieces import END, UNKNOWN, Pieces
from amrjax.graphs.content import contents, names
from amrjax.graphs.example import Link
from amrjax.graphs.graph import Graph
from amrjax.graphs.linearise import walk


def lay_out_as_text(graph: Graph, pieces: Pieces) -> PieceGraph:
    """Linearises a graph as in `want A0 boy A1 ( go not A0 boy)`.

    The end token serves as the NULL node, with which unaligned words are aligned. In attention, a
    role and its brackets have the same graph relations as the node that they introduce. Roles are
    shortened, because T5 needs five subwords for `:ARG0`. A name is written as its words alone,
    without `name` or `:op1`.
    """
    named = names(graph)
    parts = {node for name in named.values() for node in name.nodes}
    negations = {item.nodes[0] for item in contents(graph) if item.kind == "negation"}
    rows: list[tuple[int, int, int]] = []
    for kind, text, node in walk(graph):
        if node in parts or (node in negations and kind == "role"):
            continue
        if kind == "word":
            for shown in named[node].nodes if node in named else [node]:
                word = "not" if shown in negations else graph.word(shown)
                rows += [(x, shown, shown + 1) for x in pieces.encode(word) or [UNKNOWN]]
        else:
            ids = pieces.encode(_shorten_role(text) if kind == "role" else text)
            rows += [(x, NO_NODE, node + 1) for x in (ids if kind == "role" else ids[-1:])]
    ids, nodes, vertices = map(list, zip(*rows, (END, NO_NODE, 0), strict=True))
    return PieceGraph(
        ids, nodes, vertices, edges_between_vertices(graph, [*range(1, len(graph.nodes) + 1)])
    )


def align_piece_by_piece(
    links: Sequence[Link], tokens: Sequence[range], graph: PieceGraph, length: int
) -> list[Link]:
    """Aligns the nth subword of each word with the nth subword of that word's node.

    Subwords of unaligned words are aligned with the NULL node. T5 copies a node's label by
    attending to each of its subwords in turn, and the loss that supervises attention should not
    train that away.
    """
    aligned = {
        (piece, span[min(n, len(span) - 1)])
        for token, node in links
        if (span := graph.positions_of(node))
        for n, piece in enumerate(tokens[token])
    }
    rest = set(range(length)) - {piece for piece, _ in aligned}
    return sorted(aligned | {(piece, graph.vertices.index(0)) for piece in rest})


def _shorten_role(role: str) -> str:
    name = role[1:].replace("-of", " of")
    numbered = re.sub(r"^op(?=\d)", "#", re.sub(r"^ARG(?=\d)", "A", name))
    return numbered if numbered != name else f"{name}:"
