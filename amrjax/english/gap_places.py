"""Finds the words to write anew when a node changes: its own, its phrase, or its verb group."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable

from amrjax.english.gaps import Gapped
from amrjax.english.matching import fold
from amrjax.english.stated_values import StatedValues
from amrjax.english.word_lists import (
    AUXILIARIES,
    CLOSED_CLASS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    SUBORDINATORS,
)
from amrjax.graphs.example import Example, Span
from amrjax.graphs.grammar import NOUN_FEATURES, has_tense
from amrjax.graphs.graph import ARGUMENT

_DETERMINERS = frozenset("a an the my your his her its our their".split())
_BEGINS_A_CLAUSE = SUBORDINATORS | {"and", "but", "or", "to", ";", ":", '"', "“"}
_ADVERBIAL = (":mod", ":time", ":frequency", ":manner", ":degree", ":ARG1-of")
_POSSESSIVE = re.compile(r"['’]s\b")
_JOINED = re.compile(r"[\w'’$€£%]|[-.,:/](?=\w)")


class GapPlaces:
    """A sentence that is aligned with its graph. Its methods take nodes, and return tokens."""

    def __init__(self, example: Example) -> None:
        assert example.graph and example.target is not None and example.links is not None
        self.graph, self.text, self._tokens = example.graph, example.target, example.tokens
        self.example = example
        self.words, self._branches = [fold(x) for x in example.words()], self.graph.branches()
        self._own, self._nodes_at = defaultdict[int, set[int]](set), defaultdict[int, set[int]](set)
        for token, node in example.links:
            self._own[node].add(token)
            self._nodes_at[token].add(node)
        self._parents = dict.fromkeys(range(len(self.graph.nodes)), -1)  # Of the first mentions.
        for above, node in ((a, x) for a, own in enumerate(self._branches) for _, x in own):
            if above < node:
                self._parents[node] = above

    def own(self, node: int) -> set[int]:
        """Returns a node's own words."""
        return set(self._own[node])

    def of_constant(self, node: int) -> set[int]:
        """Returns all the words that state a value, or each mention of a part of a name."""
        own, stated = self.own(node), StatedValues(self.text).tokens_of(self.graph.nodes[node])
        is_name = self.graph.nodes[self._parents[node]] == "name"
        free = [x for x in stated if not any(self._nodes_at[n] for n in x)]
        others = free if is_name else [] if own else (free or stated)[:1]
        return own.union(*(x for x in stated if x & own), *others)

    def with_function_words(self, tokens: set[int], after: bool = False) -> set[int]:
        """Adds the articles, prepositions and the like that stand before each word, or after it."""
        found, step = set(tokens), 1 if after else -1
        for token in tokens:
            onward = range(token + step, len(self.words) if after else -1, step)
            found.update(itertools.takewhile(self._is_function_word, onward))
        return found

    def with_preposition(self, phrase: set[int]) -> set[int]:
        """Adds the prepositions or the conjunction that introduce a phrase, and have no node."""
        before = range(min(phrase, default=0) - 1, -1, -1)
        return {*phrase, *itertools.takewhile(self._introduces_a_phrase, before)}

    def is_noun(self, node: int) -> bool:
        """Returns whether a node is a thing, or has a noun's features."""
        return self.graph.is_thing(node) or not NOUN_FEATURES.isdisjoint(self.graph.tags(node))

    def phrase(self, node: int) -> set[int]:
        """Returns the words of a node and of all that is written under it, with a determiner."""
        below = self.below(node)
        if not (tokens := {token for x in below for token in self._own[x]}):
            return tokens
        between = range(min(tokens), max(tokens) + 1)
        if all(not self._nodes_at[x] or self._nodes_at[x] & below for x in between):
            tokens.update(between)
        unclaimed = (x - 1 for x in tokens if x and not self._nodes_at[x - 1])
        return tokens | {x for x in unclaimed if self.words[x] in _DETERMINERS}

    def below(self, node: int) -> set[int]:
        """Returns a node, and the nodes that are first mentioned under it."""
        found = [node]
        for above in found:
            found += {x for _, x in self._branches[above] if self._parents[x] == above}
        return set(found)

    def verb_group(self, node: int) -> set[int]:
        """Returns a predicate's word, with its negation, its auxiliaries and an adverb before it.

        An auxiliary of another clause does no harm, because the generator writes it again.
        """
        branches = self._branches[node]
        tokens = self.own(node) or {
            token for role, x in branches if role in (":ARG2", ":ARG1") for token in self._own[x]
        }
        if not tokens:
            return tokens
        first = min(tokens)
        adverbs = (self._own[x] for role, x in branches if role in _ADVERBIAL)
        if first > 1 and {first - 1} in adverbs and not self.graph.is_thing(node):
            tokens.add(first - 1)
        tokens.update(*(self._own[x] for role, x in branches if role == ":polarity"))
        tokens |= (auxiliaries := self._auxiliaries_before(first, node))
        # In "The cat is on the mat", the copula follows the root.
        has_copula_after = self.graph.is_thing(node) and not auxiliaries
        later = (x for x in range(first, len(self.words)) if self.words[x] in AUXILIARIES)
        tokens.update(itertools.islice(later, has_copula_after))
        for a, b in itertools.pairwise(sorted(tokens)):
            if b - a == 2 or all(map(self._is_function_word, range(a + 1, b))):
                tokens.update(range(a + 1, b))
        return tokens

    def arguments(self, node: int) -> list[int]:
        """Returns a predicate's numbered arguments that are first mentioned under it."""
        own = (x for role, x in self._branches[node] if ARGUMENT.fullmatch(role))
        return [x for x in own if self._parents[x] == node]

    def gapped(self, tokens: Iterable[int], openings: Iterable[int] = ()) -> Gapped:
        """Returns the sentence with gaps over some tokens, and with empty gaps after others.

        A gap takes in the whole of a word such as `didn't` or `£40`.
        """
        spans = [self._whole_word(*self._tokens[token]) for token in tokens]
        spans += [(end := self._whole_word(*self._tokens[token])[1], end) for token in openings]
        gaps: list[Span] = []
        for start, end in sorted(spans):
            if gaps and not self.text[gaps[-1][1] : start].strip():
                first, last = gaps[-1]
                gaps[-1] = (first if first < last else start, max(last, end))
            else:
                gaps.append((start, end))
        return Gapped(self.text, tuple(gaps))

    def _auxiliaries_before(self, first: int, node: int) -> set[int]:
        found: set[int] = set()
        for token in reversed(range(first)):
            word, others = self.words[token], self._nodes_at[token] - {node}
            if word in AUXILIARIES or (found and word in ("not", "n't")):
                found.add(token)
            elif (
                found
                or word in _BEGINS_A_CLAUSE
                or any(has_tense(self.graph.tags(x)) for x in others)
            ):
                break
        return found

    def _introduces_a_phrase(self, token: int) -> bool:
        return not self._nodes_at[token] and self.words[token] in PREPOSITIONS | SUBORDINATORS

    def _is_function_word(self, token: int) -> bool:
        return not self._nodes_at[token] and self.words[token] in FUNCTION_WORDS

    def _whole_word(self, start: int, end: int) -> Span:
        while start and _JOINED.match(self.text, start - 1) and self.text[start].strip():
            if self.text[start - 1] in "'’" and not self.text[max(start - 2, 0)].isalnum():
                break  # It is a quotation mark.
            start -= 1
        is_pronoun = fold(self.text[start:end]) in CLOSED_CLASS
        while _JOINED.match(self.text, end):
            if self.text[end] in "'’" and not self.text[end + 1 : end + 2].isalpha():
                break
            if _POSSESSIVE.match(self.text, end) and self.text[start].isupper() and not is_pronoun:
                break
            end += 1
        return start, end
