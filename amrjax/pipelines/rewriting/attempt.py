"""Decides which of a generator's sentences are a right rewriting of a source sentence."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence

from amrjax.decoding.results import Hypothesis
from amrjax.english import wording
from amrjax.english.additions import find_additions
from amrjax.english.matching import fold
from amrjax.english.omissions import Matches, match_strings
from amrjax.english.tokens import words_of
from amrjax.features.vocabulary import Vocabulary
from amrjax.formats.amr import read_graph
from amrjax.graphs.content import contents
from amrjax.graphs.differences import Triple, word_triples
from amrjax.graphs.graph import Graph
from amrjax.pipelines.rewriting.draft import GAP, Draft, distance, is_firm
from amrjax.pipelines.rewriting.edit_drafts import draft_for_edit
from amrjax.pipelines.rewriting.paraphrase_drafts import drafts_for_paraphrase
from amrjax.pipelines.rewriting.source import Source
from amrjax.pipelines.round_trip import Verdict

# A candidate's score falls by these amounts for each change that the edit did not ask for.
_TENSE_COST, _NUMBER_COST, _WORD_COST, _DRAFT_COST = 3.0, 1.5, 1.0, 2.0
_MOST_PARAPHRASES, _WORDS_FOR_A_NODE = 3, 3
_MODALS = {("recommend", ":ARG1"), ("possible", ":ARG1"), ("obligate", ":ARG2")}
# A sentence that follows its draft has the source's words, so most differences of its parse are
# the parser's own errors.
_LOWEST_SMATCH, _LOWEST_SMATCH_IF_DRAFTED = 77.0, 60.0
_MARGIN = 2.0  # A candidate that scores this much under a similar one is likely to be flawed.


class Attempt:
    """The rewriting of one sentence, from its parse to the checks of its candidates.

    Attributes:
        penman: The edited graph as text.
        edited: The edited graph.
        is_paraphrase: Whether the edited graph means what the parse does.
        keeps_concepts: Whether the graph keeps its root and its nodes, negations aside.
        drafts: The drafts for search to follow.
    """

    def __init__(self, source: Source, penman: str, vocabulary: Vocabulary) -> None:
        self.penman, self.edited, parse = penman, read_graph(penman), source.parse
        self._words, self._parse, self._matches = source.words, parse, source.matches
        self._vocabulary = vocabulary
        self._before, self._after = word_triples(parse), word_triples(self.edited)
        self._has_same_nodes = Counter(parse.nodes) == Counter(self.edited.nodes)
        self.is_paraphrase = self._before == self._after and self._has_same_nodes
        old, new = (Counter(x for x in y.nodes if x != "-") for y in (parse, self.edited))
        self.keeps_concepts = old == new and parse.nodes[0] == self.edited.nodes[0]
        self._most_changes = (not self.keeps_concepts) + _WORDS_FOR_A_NODE * (new - old).total()
        self._key_words = wording.key_words(self._words)
        self._faults: list[str] = []
        if self.is_paraphrase:
            self.drafts = [*drafts_for_paraphrase(source.draft, source.phrases)][:_MOST_PARAPHRASES]
        else:
            self.drafts = [draft_for_edit(source.draft, source.phrases, self.edited)]

    @property
    def reason(self) -> str:
        """Why no candidate passed: the fault of the one that was rejected last."""
        return f"no candidate passed the check; one {self._faults[-1]}"

    def shortlist(self, candidates: Sequence[Hypothesis]) -> list[Hypothesis]:
        """Returns the candidates whose words pass, best first.

        Those of an edit are best if they are most like the source. Paraphrases are in the order of
        their drafts, and each draft has one.
        """
        ranked = sorted(map(self._rescored, candidates), key=lambda x: -x.score)
        distinct: dict[tuple[str, ...], Hypothesis] = {}
        for candidate in ranked:
            distinct.setdefault(tuple(map(fold, words_of(candidate.text))), candidate)
        faults = {x: next(self._faults_of(x), "") for x in distinct.values()}
        self._faults += reversed([fault for fault in faults.values() if fault])
        passed = [candidate for candidate, fault in faults.items() if not fault]
        if not self.is_paraphrase:
            return [x for x in passed if x.score > passed[0].score - _MARGIN]
        followed = [(self._followed_draft(words_of(x.text)), x) for x in passed]
        best = (next((x for own, x in followed if own is draft), None) for draft in self.drafts)
        return [x for x in best if x]

    def is_confirmed(self, candidate: Hypothesis, verdict: Verdict) -> bool:
        """Returns whether a candidate's parse shows the edit, and is otherwise like the graph."""
        is_drafted = self.keeps_concepts and self._followed_draft(words_of(candidate.text))
        lowest = _LOWEST_SMATCH_IF_DRAFTED if is_drafted else _LOWEST_SMATCH
        parsed = _with_modal_negated(word_triples(read_graph(verdict.parse)), self._after)
        lacks_new = (self._after - self._before) - parsed
        keeps_old = (self._before - self._after) & (parsed - self._after)
        if lacks_new or keeps_old:
            self._faults.append("does not show the edit when it is parsed again")
        elif verdict.smatch < lowest or verdict.turned:
            self._faults.append("has another meaning when it is parsed again")
        else:
            return True
        return False

    def _rescored(self, candidate: Hypothesis) -> Hypothesis:
        source, words, graph = self._words, words_of(candidate.text), self.edited
        nouns = [label for node, label in enumerate(graph.nodes) if graph.is_thing(node)]
        cost = _TENSE_COST * (wording.tense(source) != wording.tense(words))
        cost += _NUMBER_COST * wording.changed_numbers(source, words, nouns)
        cost += _WORD_COST * len({*self._key_words.values()} ^ {*wording.key_words(words).values()})
        if not self.is_paraphrase:
            cost += _DRAFT_COST * distance(self.drafts[0], words)
        return dataclasses.replace(candidate, score=candidate.score - cost)

    def _faults_of(self, candidate: Hypothesis) -> Iterator[str]:
        """Yields what is wrong with a candidate's words, each as the end of a sentence."""
        words = words_of(candidate.text)
        if candidate.truncated:
            yield "was cut at the length limit"
        yield from (self._faults_of_paraphrase if self.is_paraphrase else self._faults_of_edit)(
            words
        )
        if not wording.is_reworded(self._words, words):
            yield "differs from the source only in case, punctuation, articles or tense"
        if wording.is_miswritten(self._words, words):
            yield "lacks its capital or repeats a punctuation mark"
        if wording.moves_a_comma(self._words, words):
            yield "has lost or gained a comma that matters"
        if wording.has_past_after_do_not(words) and not wording.has_past_after_do_not(self._words):
            yield "has a past tense after 'do not'"

    def _faults_of_paraphrase(self, words: Sequence[str]) -> Iterator[str]:
        if not (draft := self._followed_draft(words)):
            yield "departs from its draft, in a way that may change its meaning"
        elif GAP in draft:  # The gap is a passive's participle.
            new = Counter(map(fold, words)) - Counter(fold(x.text) for x in draft)
            has_verb = {*self._key_words.values()} == {*wording.key_words(words).values()}
            if not (has_verb and any(map(wording.may_be_participle, new))):
                yield "lacks the participle of its verb"

    def _faults_of_edit(self, words: Sequence[str]) -> Iterator[str]:
        matches = match_strings(self.edited, words, self._vocabulary.aligner)
        # The source itself may express a concept without a word that matches it.
        implicit = {x.text for x in self._matches.missing}
        for item in matches.missing:
            if item.text not in implicit:
                yield f"lacks the {item.kind} {item.text!r}"
        for word in sorted(self._names_and_numbers() - {*map(fold, words)}):
            yield f"lacks {word!r}"
        for added in find_additions(self.edited, words, matches, self._vocabulary):
            yield f"adds the {added.kind} {added.text!r}"
        yield from self._changed_words(words, matches)
        if distance(self.drafts[0], words) > self._most_changes:
            yield "changes words that the edit should have left alone"

    def _followed_draft(self, words: Sequence[str]) -> Draft | None:
        return next((x for x in self.drafts if is_firm(x) and distance(x, words) == 0), None)

    def _changed_words(self, words: Sequence[str], matches: Matches) -> Iterator[str]:
        """Yields the words that a candidate has lost or gained, though the edit did not ask that.

        This catches the parser's errors, which the graph cannot.
        """
        before, after = self._key_words, wording.key_words(words)
        # A word that held a negation, as `unhappy` does, goes with it, and another may come.
        may_go = _words_not_in(self.edited.nodes, self._parse.nodes, self._matches)
        may_come = _words_not_in(_with_polarity(self._parse), _with_polarity(self.edited), matches)
        for n in (n for n, x in before.items() if x not in after.values() and n not in may_go):
            yield f"lacks {self._words[n]!r}"
        drafted = wording.key_words([x.text for x in self.drafts[0] if x.text]).values()
        known = {*before.values(), *drafted}
        for n in (n for n, x in after.items() if x not in known and n not in may_come):
            yield f"adds {words[n]!r}"
        if any(after.get(n + 1) == x for n, x in after.items()):
            yield "repeats a word"
        moved = (x.role != ":top" for x in self._after - self._before)
        only_moves = self._has_same_nodes and any(moved)
        if only_moves and [*before.values()] == [*after.values()]:
            yield "has its words in the source's order"
        if only_moves and wording.auxiliaries(self._words) != wording.auxiliaries(words):
            yield "changes an auxiliary verb"
        if only_moves and wording.count_pasts(self._words) != wording.count_pasts(words):
            yield "changes a tense"

    def _names_and_numbers(self) -> set[str]:
        """Returns the source's words for the names, and its digits for the numbers, that remain."""
        remaining = {x.text for x in contents(self.edited)}
        return {
            fold(self._words[word])
            for item in contents(self._parse)
            for node in item.nodes
            for word in self._matches.node_words.get(node, ())
            if item.text in remaining and item.kind in ("name", "number")
            if item.kind == "name" or self._words[word][0].isdigit()
        }


def _with_modal_negated(parsed: Counter[Triple], wanted: Counter[Triple]) -> Counter[Triple]:
    """Moves a negation up from a verb to its modal, if it is wanted there.

    English negates `must`, `should` and `may` with a `not` that AMR gives to the verb under them.
    """
    for modal, role, verb in [*parsed]:
        above, below = (Counter([Triple(x, ":polarity", "-")]) for x in (modal, verb))
        if (modal, role) in _MODALS and above <= wanted - parsed and below <= parsed - wanted:
            return parsed - below + above
    return parsed


def _words_not_in(others: Sequence[object], own: Sequence[object], matches: Matches) -> set[int]:
    """Returns the words of the nodes whose labels, in `own`, are not among the `others`."""
    nodes = (n for n in matches.node_words if own[n] not in others)
    return {word for node in nodes for word in matches.node_words[node]}


def _with_polarity(graph: Graph) -> list[tuple[str, bool]]:
    negated = {edge.parent for edge in graph.edges if graph.nodes[edge.child] == "-"}
    return [(label, node in negated) for node, label in enumerate(graph.nodes)]
