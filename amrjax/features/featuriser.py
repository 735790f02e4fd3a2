"""Turns an example into the arrays that its model reads."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from jaxtyping import Int

from amrjax.english.anchoring import Anchored, anchor_graph
from amrjax.english.anchors import Anchors
from amrjax.features.batch import Features
from amrjax.features.labels import copyable, encode_labels, stem_ends
from amrjax.features.piece_graph import NO_NODE
from amrjax.features.pieces import END, UNKNOWN
from amrjax.features.projection import project_arcs
from amrjax.features.spec import FeatureSpec
from amrjax.features.vocabulary import Vocabulary
from amrjax.formats.limits import MAX_POSITIONS
from amrjax.graphs.example import Example
from amrjax.graphs.graph import Edge, Graph
from amrjax.graphs.linearise import linearise, walk
from amrjax.runtime.errors import RecordError


@dataclass(frozen=True)
class Featuriser:
    """Turns preprocessed examples into arrays of ids.

    Its methods raise `RecordError` if an example is too long.
    """

    spec: FeatureSpec
    vocabulary: Vocabulary

    def inputs(self, example: Example) -> Features:
        """Returns the encoders' inputs, which are all that search needs."""
        features = {}
        if self.spec.source:
            assert example.source is not None
            features["source"] = _sequence([*self.vocabulary.pieces.encode(example.source), END])
        if self.spec.graph != "none":
            assert example.graph is not None
            features.update(self._graph(example.graph, example.context))
            if self.spec.copyable_labels:
                features["labels"] = self._copyable_labels(example.graph)
        return features

    def with_target(self, example: Example) -> Features:
        """Returns the inputs and the target, which forced decoding needs."""
        return {**self.inputs(example), "target": self._target(example)}

    def supervised(self, example: Example) -> Features:
        """Returns all the arrays that training needs: inputs, target, and gold nodes and arcs.

        If the losses need word alignments and the example has none, it is aligned first.
        """
        gold = self._gold_parse(example) if self.spec.needs_alignments else {}
        return {**self.with_target(example), **gold}

    def anchored(self, example: Example) -> Anchored:
        """Returns an example's graph with its constants as the words of its source sentence."""
        assert example.graph is not None and example.source is not None
        return anchor_graph(example.graph, Anchors.of(example.source, self.vocabulary))

    def token_positions(self, example: Example) -> list[range]:
        """Returns the positions of each token's subwords in the target."""
        assert example.target is not None
        pieces = self.vocabulary.pieces
        return pieces.token_positions(example.target, example.tokens, self._boundaries(example))

    def node_at_each_position(self, graph: Graph) -> list[int]:
        """Returns the index of the node at each position of the graph encoder's input.

        A position that is not part of a node's label, such as a bracket, gets `NO_NODE`.
        """
        if self.spec.graph == "subwords":
            return self.vocabulary.lay_out(graph).nodes
        if self.spec.graph == "linearised":
            return [token.node if token.kind == "word" else NO_NODE for token in walk(graph)]
        return list(range(len(graph.nodes)))

    def _target(self, example: Example) -> Int[np.ndarray, " target"]:
        if self.spec.graph_target:
            assert example.graph is not None
            graph = self.anchored(example).graph if self.spec.anchored_target else example.graph
            return _sequence([*self.vocabulary.graph_pieces.encode(graph), END])
        assert example.target is not None
        ids = self.vocabulary.pieces.encode(example.target, self._boundaries(example))
        return _sequence([*ids, END])

    def _boundaries(self, example: Example) -> list[int]:
        graph = example.graph if self.spec.copyable_labels else None
        return stem_ends(example.target or "", graph) if graph else []

    def _copyable_labels(self, graph: Graph) -> Int[np.ndarray, "label_pieces 4"]:
        nodes = self.node_at_each_position(graph)
        labels = ((item.text, nodes.index(item.nodes[0])) for item in copyable(graph))
        return _sequence(encode_labels(labels, self.vocabulary.pieces))

    def _graph(self, graph: Graph, context: Sequence[str]) -> Features:
        vocabulary, features = self.vocabulary, {}
        if self.spec.graph == "subwords":
            piece_graph = vocabulary.lay_out(graph, context)
            features["nodes"] = _sequence(piece_graph.ids, self.spec.max_positions)
            edges = piece_graph.edges
            if self.spec.relations:
                features["relations"] = vocabulary.relations.encode(piece_graph)
        else:
            words = linearise(graph) if self.spec.graph == "linearised" else graph.words()
            # An empty sentence has an empty graph, and attention needs somewhere to look.
            ids, edges = vocabulary.nodes.encode(words) or [UNKNOWN], list(graph.edges)
            features["nodes"] = _sequence(ids)
        if self.spec.edges:
            features["edges"] = self._edges(edges)
        return features

    def _edges(self, edges: Sequence[Edge]) -> Int[np.ndarray, "edges 5"]:
        cap = self.spec.limits.max_neighbours or len(edges)
        roles = self.vocabulary.roles.encode(edge.role for edge in edges)
        incoming, outgoing, rows = Counter[int](), Counter[int](), []
        for (parent, _, child, _), role in zip(edges, roles, strict=True):
            incoming[child] += 1
            outgoing[parent] += 1
            rows.append((parent, child, role, incoming[child] <= cap, outgoing[parent] <= cap))
        return _table(rows, 5)

    def _gold_parse(self, example: Example) -> Features:
        vocabulary, features = self.vocabulary, {}
        if example.links is None:
            example = vocabulary.aligner.align(example)
        assert example.graph and example.links is not None
        positions = self.token_positions(example)
        if self.spec.gold_nodes:
            piece_graph = vocabulary.lay_out(example.graph, example.context)
            length = len(self._target(example))
            links = vocabulary.backbone.align_pieces(example.links, positions, piece_graph, length)
            features["links"] = _table(links, 2)
        if self.spec.gold_arcs:
            arcs = project_arcs(example.graph, example.links, positions)
            rows = [(arc.later, arc.earlier, vocabulary.relations.label(arc.label)) for arc in arcs]
            features["arcs"] = _table(rows, 3)
        return features


def _sequence(
    ids: Sequence[int] | np.ndarray, limit: int = MAX_POSITIONS
) -> Int[np.ndarray, "length ..."]:
    if len(ids) > limit:
        raise RecordError(f"it makes {len(ids):,} pieces, over the limit of {limit:,}")
    return np.array(ids, np.int32)


def _table(rows: Sequence[Any], columns: int) -> Int[np.ndarray, "rows columns"]:
    return np.array(rows, np.int32).reshape(-1, columns)
