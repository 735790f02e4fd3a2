"""Measures how many of a graph's concepts and relations a generated sentence preserves.

Bai et al. had people judge these rates. This module matches strings instead, so it works on any
system's English output. A concept that is expressed by a synonym counts as lost.
"""

import statistics
from collections.abc import Sequence

from amrjax.english.aligner import Aligner
from amrjax.english.omissions import Matches, expected_content, match_strings
from amrjax.english.tokens import tokenise
from amrjax.graphs.example import Example
from amrjax.graphs.graph import Edge, Graph


class Preservation:
    """Measures how many of each graph's concepts and relations a system's output preserves.

    Its aligner learns from the references alone, so it favours no system.
    """

    def __init__(self, examples: Sequence[Example]) -> None:
        self._aligner = Aligner.learn(examples)
        self._graphs = [example.graph for example in examples if example.graph]
        references = zip(self._graphs, (x.target or "" for x in examples), strict=True)
        self._relations = [
            _ordered_edges(graph, self.match(graph, text)) for graph, text in references
        ]

    def match(self, graph: Graph, text: str) -> Matches:
        """Matches the words of a text with the nodes of its graph."""
        return match_strings(graph, [text[a:b] for a, b in tokenise(text)], self._aligner)

    def rates(self, runs: Sequence[Sequence[str]]) -> dict[str, float | None]:
        """Returns the percentages of `concepts` and `relations` kept, over all of a system's runs.

        The concepts are those that need a word in English, with names, numbers and negations. The
        relations are the edges between different words of the reference. A relation is kept if both
        its ends have words, in the same order as in the reference.
        """
        concepts, relations = [], []
        for sentences in runs:
            for graph, expected, text in zip(self._graphs, self._relations, sentences, strict=True):
                matches = self.match(graph, text)
                edges = _ordered_edges(graph, matches)
                concepts += [item not in matches.missing for item in expected_content(graph)]
                relations += [item in edges for item in expected]
        shares = {"concepts": concepts, "relations": relations}
        return {name: 100 * statistics.fmean(x) if x else None for name, x in shares.items()}


def _ordered_edges(graph: Graph, matches: Matches) -> set[tuple[Edge, bool]]:
    """Returns each edge whose two nodes are matched with different words of a sentence.

    Each edge is paired with whether the parent's word comes before the child's.
    """
    word = {node: min(words) for node, words in matches.node_words.items()}
    return {
        (edge, word[edge.parent] < word[edge.child])
        for edge in graph.edges
        if edge.parent in word and edge.child in word and word[edge.parent] != word[edge.child]
    }
