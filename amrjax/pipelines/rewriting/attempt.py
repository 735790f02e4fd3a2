"""Decides which of a generator's sentences are a right rewriting of a source sentence."""

import dataclasses
from collections import Counter
from collections.abc import Sequence

from amrjax.decoding.results import Hypothesis
from amrjax.english import wording
from amrjax.english.aligner import Aligner
from amrjax.english.gap_places import GapPlaces
from amrjax.english.tokens import words_of
from amrjax.graphs.differences import word_triples
from amrjax.graphs.edits import NotApplicable
from amrjax.graphs.grammar import GROUPS
from amrjax.graphs.graph import ARGUMENT, SENSE, Graph
from amrjax.graphs.modality import MODALS
from amrjax.pipelines.explanation import example_with_text
from amrjax.pipelines.rewriting import orders
from amrjax.pipelines.rewriting.changes import gaps_for_edit, swapped_arguments
from amrjax.pipelines.rewriting.sentence import Version
from amrjax.pipelines.rewriting.word_checks import count_negations, faults_of
from amrjax.pipelines.round_trip import Verdict

# These were set by reading the results on the dev split of `benchmarks/rewriting.py`.
_COST_OF_A_CHANGED_WORD = 0.4
_MARGIN = 2.0  # A candidate that scores this much under the best is likely to be flawed.
_LOWEST_SMATCH, _LOWEST_SMATCH_OF_A_PARAPHRASE = 77.0, 93.0
_FROM_A_BEAM = 3


class Attempt:
    """The rewriting of one sentence, from its two graphs to the checks of its candidates.

    Attributes:
        edited: The edited graph.
        is_paraphrase: Whether the edit has left the graph as it was.
        requests: What the generator is asked for.
    """

    def __init__(
        self, text: str, before: Version, after: Version, aligner: Aligner, fills_gaps: bool
    ) -> None:
        self._text, self._aligner = text, aligner
        self._parse, self.edited = before.graph, after.graph
        self._words, self._fault = words_of(text), ""
        self._places = GapPlaces(aligner.align(example_with_text(before.graph, text)))
        self.is_paraphrase = before.graph == after.graph
        self.requests: list[orders.Request] = [(self.edited, None)]
        if fills_gaps and self.is_paraphrase:
            self.requests += orders.other_voices(self._places)
        elif fills_gaps and (swapped := swapped_arguments(before, after)):
            if not (gapped := orders.with_arguments_exchanged(self._places, *swapped)):
                raise NotApplicable("the two arguments are not whole phrases of the sentence")
            self.requests = [(self.edited, gapped)]
        elif fills_gaps:
            self.requests = [(self.edited, x) for x in gaps_for_edit(self._places, before, after)]

    @property
    def reason(self) -> str:
        """Why no candidate passed: the fault of the best one."""
        return f"no candidate passed the check; one {self._fault or 'did not fill the gaps'}"

    def shortlist(self, beams: Sequence[Sequence[Hypothesis]]) -> list[Hypothesis]:
        """Returns the candidates whose words pass, request by request, and best first."""
        passed: dict[str, Hypothesis] = {}
        for beam in beams:
            ranked = sorted(map(self._rescored, beam), key=lambda x: -x.score)
            faults = [*map(self._first_fault, ranked)]
            self._fault = self._fault or next(filter(None, faults), "")
            own = [x for x, fault in zip(ranked, faults, strict=True) if not fault]
            for candidate in (x for x in own if x.score > ranked[0].score - _MARGIN):
                passed.setdefault(candidate.text, candidate)
        return [*passed.values()]

    def rivals(self, beams: Sequence[Sequence[Hypothesis]]) -> list[tuple[Graph, str]]:
        """Returns the source and then its possible paraphrases, each with its own grammar."""
        moved = [Hypothesis(x, 0.0) for x in orders.other_orders(self._places)]
        pairs = [(self._parse, x) for x in (self._text, *(x.text for x in self.shortlist([moved])))]
        for (graph, _), beam in zip(self.requests, beams, strict=True):
            pairs += [(graph, x.text) for x in self.shortlist([beam])[:_FROM_A_BEAM]]
        self._fault = "changes the words, or is far less likely than the source"
        return pairs

    def is_confirmed(self, verdict: Verdict, parse: Graph) -> bool:
        """Returns whether a candidate's parse shows the edit.

        Outside the gaps the words are the source's own, so their parse is ignored.
        """
        is_whole = self.is_paraphrase or self.requests[0][1] is None
        lowest = _LOWEST_SMATCH_OF_A_PARAPHRASE if self.is_paraphrase else _LOWEST_SMATCH
        if not self._shows_the_edit(parse):
            self._fault = "does not show the edit when it is parsed again"
        elif is_whole and (verdict.smatch < lowest or verdict.turned):
            self._fault = "has another meaning when it is parsed again"
        else:
            return True
        return False

    def _shows_the_edit(self, parse: Graph) -> bool:
        before, after, found = (word_triples(x) for x in (self._parse, self.edited, parse))
        # A parser may put the `not` of "must not" on either verb, so negations are only counted.
        gained = count_negations(self.edited) - count_negations(self._parse)
        if gained and (count_negations(parse) - count_negations(self._parse)) * gained <= 0:
            return False
        if Counter(self._parse.nodes) == Counter(self.edited.nodes):  # Only roles have changed.
            arguments = (x for x in after - before if ARGUMENT.fullmatch(x.role))
            if any(not found[x] for x in arguments):
                return False
        return self._has_its_tenses(parse)

    def _has_its_tenses(self, parse: Graph) -> bool:
        """Returns whether a new tense is written, and no verb has changed its tense otherwise."""
        old, wanted, said = (_tenses(x) for x in (self._parse, self.edited, parse))
        if not parse.grammar:  # The parser has no tagger.
            return True
        new = {word: tense for word, tense in wanted.items() if old.get(word) != tense}
        modals = {SENSE.sub("", x) for x in MODALS}  # The tagger gives `could` no tense.
        if any(tense not in said.values() for word, tense in new.items() if word not in modals):
            return False
        return all(said.get(word, tense) == tense for word, tense in wanted.items())

    def _rescored(self, candidate: Hypothesis) -> Hypothesis:
        keeps_tense = _tenses(self._parse).items() >= _tenses(self.edited).items()
        changes = wording.changed_words(self._words, words_of(candidate.text), keeps_tense)
        cost = _COST_OF_A_CHANGED_WORD * changes * (not self.is_paraphrase)
        return dataclasses.replace(candidate, score=candidate.score - cost)

    def _first_fault(self, candidate: Hypothesis) -> str:
        if candidate.truncated:
            return "was cut at the length limit"
        return next(faults_of(candidate.text, self._places, self.edited, self._aligner), "")


def _tenses(graph: Graph) -> dict[str, str]:
    """Returns the tense of each word that has one, and that occurs once."""
    words = graph.words()
    once = ((x, graph.tags(node)) for node, x in enumerate(words) if words.count(x) == 1)
    return {word: x for word, tags in once for x in tags if x in GROUPS["tense"]}
