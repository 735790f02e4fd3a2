"""The round trip: parses a generated sentence, and compares the parse with the input graph."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from amrjax.evaluation.smatch.matching import best_match
from amrjax.evaluation.smatch.triples import all_triples
from amrjax.faithfulness.additions import find_additions
from amrjax.faithfulness.differences import compare_with_parse, swapped_in_parse
from amrjax.faithfulness.explanation import Explanation
from amrjax.faithfulness.strings import match_strings
from amrjax.features.vocabulary import Vocabulary
from amrjax.formats.amr import read_graph
from amrjax.graphs.graph import Graph
from amrjax.graphs.tokens import words_of
from amrjax.tasks.sentence_parser import SentenceParser

if TYPE_CHECKING:
    from amrjax.decoding.search import Hypothesis

_SMATCH_WEIGHT = 0.05  # A hypothesis's score falls by this much for each point of Smatch lost.
_LOWEST_SURE_SMATCH = 60.0
_SECONDS_PER_MATCH = 1.0


class Verdict(NamedTuple):
    """What the round trip says of one sentence.

    Attributes:
        parse: The sentence's parse, as one line of PENMAN.
        smatch: The Smatch of the parse and the graph, from 0 to 100.
        doubtful: Whether the sentence probably does not mean what the graph does.
    """

    parse: str
    smatch: float
    doubtful: bool


@dataclasses.dataclass(frozen=True)
class RoundTrip:
    """Checks sentences with a parser. `vocabulary` is the generator's, for string matching."""

    parser: SentenceParser
    vocabulary: Vocabulary

    def judge(self, graphs: Sequence[Graph], sentences: Sequence[str]) -> list[Verdict]:
        """Returns the verdict on each sentence, given the graph that it should express."""
        parses = self.parser.parse(sentences, beam=1)
        return [self._verdict(*x) for x in zip(graphs, sentences, parses, strict=True)]

    def rerank(
        self, graphs: Sequence[Graph], beams: Sequence[Sequence["Hypothesis"]]
    ) -> list[list[tuple["Hypothesis", Verdict]]]:
        """Ranks each graph's hypotheses by their scores and their parses' likeness to the graph."""
        pairs = [(graph, x.text) for graph, beam in zip(graphs, beams, strict=True) for x in beam]
        verdicts = iter(self.judge([x for x, _ in pairs], [x for _, x in pairs]))
        judged = ([_rescored(x, next(verdicts)) for x in beam] for beam in beams)
        return [sorted(beam, key=lambda pair: -pair[0].score) for beam in judged]

    def _verdict(self, graph: Graph, sentence: str, text: str) -> Verdict:
        parse, words = read_graph(text), words_of(sentence)
        ours, theirs = all_triples(graph), all_triples(parse)
        shared = best_match(theirs, ours, _SECONDS_PER_MATCH).shared
        smatch = 200 * shared / (ours.size + theirs.size)
        matches = match_strings(graph, words, self.vocabulary.aligner)
        doubtful = (
            smatch < _LOWEST_SURE_SMATCH
            or swapped_in_parse(graph, parse)
            or any(x.kind != "concept" for x in matches.missing)
            or find_additions(graph, words, matches, self.vocabulary)
        )
        return Verdict(text, smatch, bool(doubtful))


def with_verdict(explanation: Explanation, graph: Graph, verdict: Verdict) -> Explanation:
    """Adds the round trip's findings to an explanation. The parse then decides what is `turned`."""
    parse = read_graph(verdict.parse)
    return dataclasses.replace(
        explanation,
        turned=swapped_in_parse(graph, parse),
        parse=verdict.parse,
        round_trip=verdict.smatch,
        doubtful=verdict.doubtful,
        triples=compare_with_parse(graph, parse),
    )


def _rescored(hypothesis: "Hypothesis", verdict: Verdict) -> tuple["Hypothesis", Verdict]:
    score = hypothesis.score - _SMATCH_WEIGHT * (100 - verdict.smatch)
    judged = dataclasses.replace(
        hypothesis, score=score, round_trip=verdict.smatch, doubtful=verdict.doubtful
    )
    return judged, verdict
