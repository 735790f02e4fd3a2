"""Turns what a parser's decoder wrote into a graph with its constants, spans and warnings."""

import dataclasses
from collections.abc import Mapping
from typing import NamedTuple

from amrjax.decoding.results import Hypothesis, WrittenGraph
from amrjax.english.anchors import Anchors
from amrjax.english.coverage import Coverage, Fault
from amrjax.english.placing import place_constants
from amrjax.english.tokens import split, tokenise
from amrjax.features.vocabulary import Vocabulary
from amrjax.formats.penman_writer import to_penman, variable_names
from amrjax.graphs.example import Span
from amrjax.graphs.grammar import Tags, features_of_nodes
from amrjax.graphs.graph import Graph

# What a fault takes from a parse's score, for each nat of `search.coverage_penalty`. A score is
# divided by the length penalty. A word often has a good reason to have no node, and a value never.
_COSTS, _COST_OF_THE_OTHERS = {"value": 10.0, "word": 0.05, "concept": 0.05}, 0.3
_LOWEST_SURE_SCORE = -0.4  # It was set on the dev split of `open_amr_wide`.


class Reading(NamedTuple):
    """One of a sentence's parses, with what it has left out or invented."""

    hypothesis: Hypothesis
    faults: list[Fault]

    @property
    def lacks_a_value(self) -> bool:
        """Whether one of the sentence's values is not in the graph."""
        return any(fault.kind == "value" for fault in self.faults)

    def charged(self, penalty: float) -> "Reading":
        """Returns this reading with its score lowered for its faults, and doubtful if it is low."""
        cost = penalty * sum(_COSTS.get(x.kind, _COST_OF_THE_OTHERS) for x in self.faults)
        score = self.hypothesis.score - cost
        doubtful = score < _LOWEST_SURE_SCORE or self.hypothesis.truncated
        charged = dataclasses.replace(self.hypothesis, score=score, doubtful=doubtful)
        return self._replace(hypothesis=charged)


def read_parse(written: WrittenGraph, anchors: Anchors, vocabulary: Vocabulary) -> Reading:
    """Writes a graph's constants, and aligns the graph with its sentence."""
    if vocabulary.graph_pieces.is_anchored:
        placed = place_constants(written.graph, anchors)
        graph, coverage = (
            placed.graph,
            Coverage.of(placed.surface, anchors, placed.anchors, vocabulary),
        )
        spans = coverage.spans | {n: x for n in placed.origins if (x := placed.span(n))}
        notes = [
            x for anchor in placed.anchors.values() if anchor.value for x in anchor.value.warnings
        ]
    else:
        graph = _respelled(written.graph, anchors.text, vocabulary)
        coverage = Coverage.of(graph, anchors, {}, vocabulary)
        spans, notes = coverage.spans, []
    hypothesis = Hypothesis(
        to_penman(graph),
        written.score,
        written.truncated,
        warnings=(*notes, *coverage.warnings),
        spans={name: spans[n] for n, name in variable_names(graph).items() if n in spans},
    )
    return Reading(hypothesis, coverage.faults)


def with_grammar(parse: Hypothesis, features: Mapping[Span, Tags]) -> Hypothesis:
    """Returns a parse whose variables have the features of their words."""
    return dataclasses.replace(parse, grammar=features_of_nodes(parse.spans, features))


def _respelled(graph: Graph, sentence: str, vocabulary: Vocabulary) -> Graph:
    """Gives a spelled parser's constants the sentence's own letters: `Łódź`, and not `Lodz`."""
    words = [sentence[start:end] for start, end in (*split(sentence), *tokenise(sentence))]
    words += [part for word in words for part in word.split("-")]
    spellings = {vocabulary.respell(word): word for word in reversed(words)} | {x: x for x in words}
    nodes = list(graph.nodes)
    for node in (x for x in graph.literals if nodes[x] not in ("-", "+")):
        nodes[node] = " ".join(spellings.get(x, x) for x in nodes[node].split())
    return dataclasses.replace(graph, nodes=tuple(nodes))
