"""The one ranking of a generator's candidates: each term charges a candidate for a kind of fault.

A candidate's score is its search score, less the cost that each term gives it.
"""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from amrjax.decoding.results import Hypothesis
from amrjax.english.additions import count_mismatches
from amrjax.english.omissions import count_lost_negations
from amrjax.english.value_checks import check_values
from amrjax.features.vocabulary import Vocabulary
from amrjax.graphs.graph import Graph
from amrjax.pipelines.parser import Parser

# The costs were set on the dev split of `open_amr`.
_FACT_COST, _MISMATCH_COST, _COST_PER_NAT = 100.0, 1.0, 0.05


class Candidates(NamedTuple):
    """A graph, and the sentences that search found for it."""

    graph: Graph
    texts: list[str]


Term = Callable[[Sequence[Candidates]], Iterable[Sequence[float]]]
"""A function that returns the cost of each candidate of each graph."""


def rank(
    graphs: Sequence[Graph], beams: Sequence[Sequence[Hypothesis]], terms: Sequence[Term]
) -> Iterator[list[Hypothesis]]:
    """Yields each graph's hypotheses with their costs subtracted, best first."""
    candidates = [Candidates(g, [x.text for x in b]) for g, b in zip(graphs, beams, strict=True)]
    for beam, *costs in zip(beams, *(term(candidates) for term in terms), strict=True):
        each = zip(beam, *costs, strict=True)
        charged = (dataclasses.replace(x, score=x.score - sum(own)) for x, *own in each)
        yield sorted(charged, key=lambda hypothesis: -hypothesis.score)


def facts_term(missing: Callable[[Graph, str], list[str]]) -> Term:
    """Charges for each name or value that is missing, by more than other terms can make up."""
    return _each(lambda graph, text: _FACT_COST * len(missing(graph, text)))


def inventions_term() -> Term:
    """Charges as much for each value that a sentence has made up."""
    return _each(lambda graph, text: _FACT_COST * len(check_values(graph, text).invented))


def negations_term(vocabulary: Vocabulary, penalty: float) -> Term:
    """Charges the penalty for each of the graph's negations that a sentence lacks."""
    return _each(
        lambda graph, text: penalty * count_lost_negations(graph, text, vocabulary.aligner)
    )


def mismatches_term(vocabulary: Vocabulary) -> Term:
    """Charges for each item that string matching finds to be dropped or added."""
    return _each(lambda graph, text: _MISMATCH_COST * count_mismatches(graph, text, vocabulary))


def parser_term(parser: Parser) -> Term:
    """Charges for how much less likely the parser finds the graph than from the best sentence.

    On dev data this ranks better than the Smatch of each candidate's parse, and needs no search.
    """

    def costs(candidates: Sequence[Candidates]) -> Iterator[list[float]]:
        sentences = [text for x in candidates for text in x.texts]
        graphs = [x.graph for x in candidates for _ in x.texts]
        log_probs = iter(parser.log_probs(sentences, graphs))
        for _, texts in candidates:
            own = [next(log_probs) for _ in texts]
            known = [0.0] * len(own) if None in own else [x or 0.0 for x in own]
            yield [_COST_PER_NAT * (max(known) - log_prob) for log_prob in known]

    return costs


def _each(cost: Callable[[Graph, str], float]) -> Term:
    return lambda candidates: [[cost(graph, x) for x in texts] for graph, texts in candidates]
