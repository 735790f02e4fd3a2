"""Decides which of a generator's sentences are a right rewriting of a source sentence."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from amrjax.alignment.matching import fold
from amrjax.faithfulness import wording
from amrjax.faithfulness.additions import find_additions
from amrjax.faithfulness.differences import Triple, swapped_in_parse, word_triples
from amrjax.faithfulness.strings import Matches, match_strings
from amrjax.features.vocabulary import Vocabulary
from amrjax.formats.amr import read_graph
from amrjax.graphs.content import contents
from amrjax.graphs.edits import NotApplicable
from amrjax.graphs.graph import Graph
from amrjax.graphs.tokens import words_of
from amrjax.inference.rewriting.draft import distance, draft_of, is_firm
from amrjax.inference.rewriting.edit_drafts import draft_for_edit
from amrjax.inference.rewriting.paraphrase_drafts import drafts_for_paraphrase
from amrjax.inference.rewriting.phrases import Phrases
from amrjax.inference.round_trip import Verdict

if TYPE_CHECKING:
    from amrjax.decoding.search import Hypothesis

# A candidate's score falls by these amounts for each change that the edit did not ask for.
_TENSE_COST, _NUMBER_COST, _WORD_COST, _DRAFT_COST = 3.0, 1.5, 1.0, 2.0
_MOST_REORDERINGS, _WORDS_FOR_A_NODE = 2, 3
_MODALS = {("recommend", ":ARG1"), ("possible", ":ARG1"), ("obligate", ":ARG2")}
_LOWEST_SMATCH = 60.0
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

    def __init__(self, sentence: str, parse: Graph, penman: str, vocabulary: Vocabulary) -> None:
        self.penman, self.edited = penman, read_graph(penman)
        self._words, self._parse, self._vocabulary = words_of(sentence), parse, vocabulary
        self._matches = match_strings(parse, self._words, vocabulary.aligner)
        self._before, self._after = word_triples(parse), word_triples(self.edited)
        self._has_same_nodes = Counter(parse.nodes) == Counter(self.edited.nodes)
        self.is_paraphrase = self._before == self._after and self._has_same_nodes
        old, new = (Counter(x for x in y.nodes if x != "-") for y in (parse, self.edited))
        self.keeps_concepts = old == new and parse.nodes[0] == self.edited.nodes[0]
        self._most_changes = (not self.keeps_concepts) + _WORDS_FOR_A_NODE * (new - old).total()
        self._key_words = wording.key_words(self._words)
        self._faults: list[str] = []
        phrases = Phrases(parse, self._words, self._matches.node_words)
        source = draft_of(sentence, phrases.starts_with_name)
        if self.is_paraphrase:
            reordered = [*drafts_for_paraphrase(source, phrases)][:_MOST_REORDERINGS]
            self.drafts = [*reordered, [x.loosened() for x in source]]
        else:
            self.drafts = [draft_for_edit(source, phrases, self.edited)]

    @property
    def reason(self) -> str:
        """Why no candidate passed: the fault of the one that was rejected last."""
        return f"no candidate passed the check; one {self._faults[-1]}"

    def require_faithful_parse(self) -> None:
        """Raises `NotApplicable` if the parser lost or invented a name, a number or a negation."""
        for lost in find_additions(self._parse, self._words, self._matches, self._vocabulary):
            raise NotApplicable(f"the parser lost the {lost.kind} {lost.text!r}")
        for invented in (x for x in self._matches.missing if x.kind != "concept"):
            raise NotApplicable(f"the parser invented the {invented.kind} {invented.text!r}")

    def shortlist(self, candidates: Sequence["Hypothesis"]) -> list["Hypothesis"]:
        """Returns the candidates whose words pass, with those most like the source first."""
        ranked = sorted(map(self._rescored, candidates), key=lambda x: -x.score)
        distinct: dict[tuple[str, ...], Hypothesis] = {}
        for candidate in ranked:
            distinct.setdefault(tuple(map(fold, words_of(candidate.text))), candidate)
        faults = {x: next(self._faults_of(x), "") for x in distinct.values()}
        self._faults += reversed([fault for fault in faults.values() if fault])
        passed = [candidate for candidate, fault in faults.items() if not fault]
        return [x for x in passed if self.is_paraphrase or x.score > passed[0].score - _MARGIN]

    def is_confirmed(self, candidate: "Hypothesis", verdict: Verdict) -> bool:
        """Returns whether a candidate's parse shows the edit, and is otherwise like the graph."""
        parse, doubtful = read_graph(verdict.parse), verdict.doubtful
        if self.keeps_concepts and self._follows_draft(words_of(candidate.text)):
            # Its words are the source's, so most differences of its parse are the parser's errors.
            doubtful = verdict.smatch < _LOWEST_SMATCH or bool(swapped_in_parse(self.edited, parse))
        parsed = _with_modal_negated(word_triples(parse), self._after)
        lacks_new = (self._after - self._before) - parsed
        keeps_old = (self._before - self._after) & (parsed - self._after)
        if lacks_new or keeps_old:
            self._faults.append("does not show the edit when it is parsed again")
        elif doubtful:
            self._faults.append("has another meaning when it is parsed again")
        else:
            return True
        return False

    def _rescored(self, candidate: "Hypothesis") -> "Hypothesis":
        source, words, graph = self._words, words_of(candidate.text), self.edited
        nouns = [label for node, label in enumerate(graph.nodes) if graph.word(node) == label]
        cost = _TENSE_COST * (wording.tense(source) != wording.tense(words))
        cost += _NUMBER_COST * wording.changed_numbers(source, words, nouns)
        cost += _WORD_COST * len({*self._key_words.values()} ^ {*wording.key_words(words).values()})
        if not self.is_paraphrase:
            cost += _DRAFT_COST * distance(self.drafts[0], words)
        return dataclasses.replace(candidate, score=candidate.score - cost)

    def _faults_of(self, candidate: "Hypothesis") -> Iterator[str]:
        """Yields what is wrong with a candidate's words, each as the end of a sentence."""
        words = words_of(candidate.text)
        if candidate.truncated:
            yield "was cut at the length limit"
        has_same_words = {*self._key_words.values()} == {*wording.key_words(words).values()}
        if not (self.is_paraphrase and has_same_words and self._follows_draft(words)):
            yield from self._faults_of_content(words)
        if not wording.is_reworded(self._words, words):
            yield "differs from the source only in case, punctuation, articles or tense"
        if wording.is_miswritten(self._words, words):
            yield "lacks its capital or repeats a punctuation mark"
        if self.is_paraphrase and not self._is_safe_paraphrase(words):
            yield "changes the source's grammar in a way that may change its meaning"
        if not self.is_paraphrase and distance(self.drafts[0], words) > self._most_changes:
            yield "changes words that the edit should have left alone"

    def _faults_of_content(self, words: Sequence[str]) -> Iterator[str]:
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

    def _is_safe_paraphrase(self, words: Sequence[str]) -> bool:
        if words.count("by") > self._words.count("by") and not wording.has_participle_before_by(
            words
        ):
            return False
        return self._follows_draft(words) or wording.only_replaces_words(self._words, words)

    def _follows_draft(self, words: Sequence[str]) -> bool:
        return any(is_firm(draft) and distance(draft, words) == 0 for draft in self.drafts)

    def _changed_words(self, words: Sequence[str], matches: Matches) -> Iterator[str]:
        """Yields the words that a candidate has lost or gained, though the edit did not ask that.

        This catches the parser's errors, which the graph cannot. A paraphrase may still replace a
        word with another that its node accounts for.
        """
        before, after = self._key_words, wording.key_words(words)
        # A word that held a negation, as `unhappy` does, goes with it, and another may come.
        may_go = _words_not_in(self.edited.nodes, self._parse.nodes, self._matches)
        may_come = _words_not_in(_with_polarity(self._parse), _with_polarity(self.edited), matches)
        if self.is_paraphrase:
            for node in self._matches.node_words.keys() & matches.node_words.keys():
                may_go.update(self._matches.node_words[node])
                may_come.update(matches.node_words[node])
        for n in (n for n, x in before.items() if x not in after.values() and n not in may_go):
            yield f"lacks {self._words[n]!r}"
        for n in (n for n, x in after.items() if x not in before.values() and n not in may_come):
            yield f"adds {words[n]!r}"
        if any(after.get(n + 1) == x for n, x in after.items()):
            yield "repeats a word"
        moved = (x.role != ":top" for x in self._after - self._before)
        only_moves = self._has_same_nodes and any(moved)
        if only_moves and [*before.values()] == [*after.values()]:
            yield "has its words in the source's order"
        if only_moves and wording.auxiliaries(self._words) != wording.auxiliaries(words):
            yield "changes an auxiliary verb"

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
