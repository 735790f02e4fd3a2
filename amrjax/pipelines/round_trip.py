"""The round trip: parses a generated sentence, and compares the parse with the input graph."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from amrjax.decoding.results import Hypothesis
from amrjax.english.additions import count_mismatches
from amrjax.features.vocabulary import Vocabulary
from amrjax.formats.amr import read_graph
from amrjax.graphs.differences import (
    SwappedArguments,
    compare_with_parse,
    suspected_swaps,
    swapped_in_parse,
    word_triples,
)
from amrjax.graphs.graph import Graph
from amrjax.graphs.smatch.matching import best_match
from amrjax.graphs.smatch.triples import all_triples
from amrjax.pipelines.explanation import Explanation
from amrjax.pipelines.parser import Parser

# These were set on the dev split of `open_amr`.
# A count of lost triples tells wrong sentences from right ones better than a ratio does, because
# one error is enough. The ratio catches the smallest graphs.
_MOST_LOST_TRIPLES, _LOWEST_SURE_SMATCH = 5, 50.0
_SWAP_MARGIN = 2.0  # By how many nats the graph with two arguments exchanged must be likelier.
_MOST_SUSPECTS = 4  # Each pair of arguments that is weighed costs a pass of the parser.


class Verdict(NamedTuple):
    """What the round trip says of one sentence.

    Attributes:
        parse: The sentence's parse, as one line of PENMAN.
        smatch: The Smatch of the parse and the graph, from 0 to 100.
        doubtful: Whether the sentence probably does not mean what the graph does.
        turned: The pairs of arguments that the sentence seems to swap.
    """

    parse: str
    smatch: float
    doubtful: bool
    turned: list[SwappedArguments]

    def added_to(self, hypothesis: Hypothesis) -> Hypothesis:
        """Returns the hypothesis with its `round_trip` and `doubtful` set."""
        return dataclasses.replace(hypothesis, round_trip=self.smatch, doubtful=self.doubtful)


@dataclasses.dataclass(frozen=True)
class RoundTrip:
    """Checks sentences with a parser.

    Attributes:
        parser: The parser.
        vocabulary: The generator's vocabulary, for string matching.
    """

    parser: Parser
    vocabulary: Vocabulary

    def judge(self, graphs: Sequence[Graph], sentences: Sequence[str]) -> list[Verdict]:
        """Returns the verdict on each sentence, given the graph that it should express."""
        cases = [*zip(graphs, sentences, self.parser.best_parses(sentences), strict=True)]
        hidden = self._hidden_swaps(cases)
        return [self.verdict(*case, hidden.get(n, [])) for n, case in enumerate(cases)]

    def _hidden_swaps(
        self, cases: Sequence[tuple[Graph, str, str]]
    ) -> dict[int, list[SwappedArguments]]:
        """Finds swaps that the parses do not show, for each (graph, sentence, parse) by its index.

        The parse of an unlikely sentence is often garbled. So the parser is asked which of two
        graphs the sentence expresses: the given one, or the one with two arguments exchanged.
        """
        suspects = {
            n: [*found.items()][:_MOST_SUSPECTS]
            for n, (graph, _, parse) in enumerate(cases)
            if (found := suspected_swaps(graph, read_graph(parse)))
        }
        rivals = {n: [cases[n][0], *(graph for _, graph in own)] for n, own in suspects.items()}
        sentences = [cases[n][1] for n, own in rivals.items() for _ in own]
        graphs = [graph for own in rivals.values() for graph in own]
        log_probs, hidden = iter(self.parser.log_probs(sentences, graphs)), defaultdict(list)
        for n, own in suspects.items():
            given = next(log_probs)
            for (pair, _), exchanged in zip(own, log_probs, strict=False):
                if given is not None and exchanged is not None and exchanged > given + _SWAP_MARGIN:
                    hidden[n].append(pair)
        return hidden

    def verdict(
        self, graph: Graph, sentence: str, text: str, hidden_swaps: Sequence[SwappedArguments] = ()
    ) -> Verdict:
        """Returns the verdict on a sentence whose parse is `text`."""
        parse = read_graph(text)
        ours, theirs = all_triples(graph), all_triples(parse)
        shared = best_match(theirs, ours, seconds=None).shared
        smatch = 200 * shared / (ours.size + theirs.size)
        turned = [*swapped_in_parse(graph, parse), *hidden_swaps]
        lost = (word_triples(graph) - word_triples(parse)).total()
        is_far = lost > _MOST_LOST_TRIPLES or smatch < _LOWEST_SURE_SMATCH
        doubtful = is_far or turned or count_mismatches(graph, sentence, self.vocabulary)
        return Verdict(text, smatch, bool(doubtful), turned)


def with_verdict(explanation: Explanation, graph: Graph, verdict: Verdict) -> Explanation:
    """Adds the round trip's findings to an explanation. The parser decides what is `turned`."""
    return dataclasses.replace(
        explanation,
        turned=verdict.turned,
        parse=verdict.parse,
        round_trip=verdict.smatch,
        doubtful=verdict.doubtful,
        triples=compare_with_parse(graph, read_graph(verdict.parse)),
    )
