"""Turns an example into the arrays that its model reads."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from jaxtyping import Int

from amrjax.features.batch import Features
from amrjax.features.piece_graph import NO_NODE, PieceGraph, cut_into_pieces
from amrjax.features.pieces import END, UNKNOWN
from amrjax.features.projection import project_arcs, project_links
from amrjax.features.spellings import copyable, spell, stem_ends
from amrjax.features.vocabulary import Vocabulary
from amrjax.graphs.amr import Fault
from amrjax.graphs.example import Example, Link
from amrjax.graphs.graph import Graph
from amrjax.graphs.limits import MAX_POSITIONS
from amrjax.graphs.linearise import linearise, walk
from amrjax.settings import Settings


@dataclass(frozen=True)
class Featuriser:
    """Its examples already follow the protocol. One too large for an encoder raises `Fault`."""

    settings: Settings
    vocabulary: Vocabulary

    def inputs(self, example: Example) -> Features:
        """What search needs."""
        features = {}
        if self.settings.model.translates:
            assert example.source is not None
            features["source"] = _sequence([*self.vocabulary.pieces.encode(example.source), END])
        if self.settings.model.graph_encoder != "none":
            assert example.graph is not None
            features.update(self._graph(example.graph))
            if self.settings.model.copies:
                features["spellings"] = self._spellings(example.graph)
        return features

    def supervised(self, example: Example) -> Features:
        """What the losses need. An example without links is aligned if the model back-parses."""
        gold = self._gold_parse(example) if self.settings.model.back_parses else {}
        return {**self.inputs(example), "target": self.target(example), **gold}

    def target(self, example: Example) -> Int[np.ndarray, " target"]:
        assert example.target is not None
        return _sequence([*self.vocabulary.pieces.encode(example.target, self._cuts(example)), END])

    def cover(self, example: Example) -> list[range]:
        """The positions in `target` of each token."""
        assert example.target is not None
        return self.vocabulary.pieces.cover(example.target, example.tokens, self._cuts(example))

    def places(self, graph: Graph) -> list[int]:
        """For each position of the graph's memory, the node whose label it holds, or `NO_NODE`."""
        if self.settings.model.graph_encoder == "transformer":
            return cut_into_pieces(graph, self.vocabulary.pieces).nodes
        if self.settings.model.graph_encoder == "lstm":
            return [token.node if token.kind == "word" else NO_NODE for token in walk(graph)]
        return list(range(len(graph.nodes)))

    def _cuts(self, example: Example) -> list[int]:
        graph = example.graph if self.settings.model.copies else None
        return stem_ends(example.target or "", graph) if graph else []

    def _spellings(self, graph: Graph) -> Int[np.ndarray, "letters 4"]:
        places = self.places(graph)
        labels = ((item.text, places.index(item.nodes[0])) for item in copyable(graph))
        return _sequence(spell(labels, self.vocabulary.pieces))

    def _graph(self, graph: Graph) -> Features:
        vocabulary, encoder = self.vocabulary, self.settings.model.graph_encoder
        if encoder == "transformer":
            cut = cut_into_pieces(graph, vocabulary.pieces)
            if not self.settings.model.graph_relations:
                return {"nodes": _sequence(cut.ids)}
            return {"nodes": _sequence(cut.ids), "relations": vocabulary.relations.encode(cut)}
        words = linearise(graph) if encoder == "lstm" else graph.words()
        # An empty sentence has an empty graph, and attention needs somewhere to look.
        nodes = _sequence(vocabulary.nodes.encode(words) or [UNKNOWN])
        return (
            {"nodes": nodes} if encoder == "lstm" else {"nodes": nodes, "edges": self._edges(graph)}
        )

    def _edges(self, graph: Graph) -> Int[np.ndarray, "edges 5"]:
        cap = self.settings.features.max_neighbours or len(graph.edges)
        roles = self.vocabulary.roles.encode(edge.role for edge in graph.edges)
        incoming, outgoing, rows = Counter[int](), Counter[int](), []
        for (parent, _, child, _), role in zip(graph.edges, roles, strict=True):
            incoming[child] += 1
            outgoing[parent] += 1
            rows.append((parent, child, role, incoming[child] <= cap, outgoing[parent] <= cap))
        return _table(rows, 5)

    def _gold_parse(self, example: Example) -> Features:
        vocabulary, model = self.vocabulary, self.settings.model
        if example.links is None:
            example = vocabulary.aligner.align(example)
        assert example.graph and example.target is not None and example.links is not None
        cover, features = self.cover(example), {}
        if model.node_prediction:
            cut = cut_into_pieces(example.graph, vocabulary.pieces)
            if model.pretrained:
                links = _piece_by_piece(example.links, cover, cut, len(self.target(example)))
            else:
                links = [(x, cut.span(node)[0]) for x, node in project_links(example.links, cover)]
            features["links"] = _table(links, 2)
        if model.edge_prediction:
            arcs = project_arcs(example.graph, example.links, cover)
            rows = [(arc.later, arc.earlier, vocabulary.relations.label(arc.label)) for arc in arcs]
            features["arcs"] = _table(rows, 3)
        return features


def _piece_by_piece(
    links: Sequence[Link], cover: Sequence[range], cut: PieceGraph, length: int
) -> list[Link]:
    """A word's nth piece has its node's nth: T5 copies by attending there, and must go on to."""
    found = {
        (piece, span[min(n, len(span) - 1)])
        for token, node in links
        if (span := cut.span(node))
        for n, piece in enumerate(cover[token])
    }
    rest = set(range(length)) - {piece for piece, _ in found}
    return sorted(found | {(piece, cut.vertices.index(0)) for piece in rest})


def _sequence(ids: Sequence[int] | np.ndarray) -> Int[np.ndarray, "length ..."]:
    if len(ids) > MAX_POSITIONS:
        raise Fault(f"it makes {len(ids):,} pieces, over the limit of {MAX_POSITIONS:,}")
    return np.array(ids, np.int32)


def _table(rows: Sequence[Any], columns: int) -> Int[np.ndarray, "rows columns"]:
    return np.array(rows, np.int32).reshape(-1, columns)
