"""Automatic stand-ins for the concept and relation preservation that Bai et al. had people judge.

They match strings, so they serve for any system's English. A synonym counts as a loss.
"""

import statistics
from collections.abc import Sequence

from amrjax.alignment.aligner import Aligner
from amrjax.faithfulness.strings import Matches, expected_content, match_strings
from amrjax.graphs.example import Example
from amrjax.graphs.graph import Edge, Graph
from amrjax.graphs.tokens import tokenise


class Preservation:
    """The matcher learns from the references alone, so it favours no system."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._aligner = Aligner.learn(examples)
        self._graphs = [example.graph for example in examples if example.graph]
        references = zip(self._graphs, (x.target or "" for x in examples), strict=True)
        self._relations = [_in_order(graph, self.match(graph, text)) for graph, text in references]

    def match(self, graph: Graph, text: str) -> Matches:
        return match_strings(graph, [text[a:b] for a, b in tokenise(text)], self._aligner)

    def rates(self, runs: Sequence[Sequence[str]]) -> dict[str, float | None]:
        """In percent, over all the runs of a system.

        Concepts are those that English gives a word, with names, numbers and negations. Relations
        are the edges between different words of the reference. One is kept if both its ends
        have words, in the reference's order.
        """
        concepts, relations = [], []
        for sentences in runs:
            for graph, wanted, text in zip(self._graphs, self._relations, sentences, strict=True):
                matches = self.match(graph, text)
                found = _in_order(graph, matches)
                concepts += [item not in matches.missing for item in expected_content(graph)]
                relations += [item in found for item in wanted]
        shares = {"concepts": concepts, "relations": relations}
        return {name: 100 * statistics.fmean(x) if x else None for name, x in shares.items()}


def _in_order(graph: Graph, matches: Matches) -> set[tuple[Edge, bool]]:
    """Each edge whose ends have different words, and whether the parent's is the earlier."""
    word = {node: min(words) for node, words in matches.shared.items()}
    return {
        (edge, word[edge.parent] < word[edge.child])
        for edge in graph.edges
        if edge.parent in word and edge.child in word and word[edge.parent] != word[edge.child]
    }
