"""Compares a rewritten sentence's words with those of its source."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from amrjax.english.matching import fold, stem
from amrjax.english.word_lists import (
    AUXILIARIES,
    FUNCTION_WORDS,
    IRREGULAR,
    MODALS,
    NEGATIONS,
    PREPOSITIONS,
)

_LEMMAS = {form: lemma for lemma, forms in IRREGULAR.items() for form in forms}
_LEMMAS |= {"n't": "not", "ca": "can", "cannot": "can", "could": "can", "might": "may"}
_LEMMAS |= {"able": "can"}  # `can` has no future.
_CARRY_TENSE = (AUXILIARIES - MODALS) | {"will", "wo", "would", "shall", "'ll", "'d"}
_ARTICLES = frozenset(["a", "an", "the", "that"])
# A negation, a tense or a voice can bring or take these.
_GRAMMAR = FUNCTION_WORDS | NEGATIONS | _CARRY_TENSE | {"any", "some"}
_COME_WITH_NOT = frozenset("not n't do does did".split())
_IN_FULL = {"ca": "can", "cannot": "can", "wo": "will", "'ll": "will", "'m": "am", "'re": "are"}
_IN_FULL |= {"'ve": "have"}
_SMALL_WORDS = (PREPOSITIONS | {"a", "an", "the"}) - {"by"}
_DOUBLED_MARK = re.compile(r"[.,?!]{2}")


def is_reworded(source: Sequence[str], rewritten: Sequence[str]) -> bool:
    """Returns whether two sentences differ in more than case, punctuation, articles and tense."""
    return _lemmas(source, rewritten) != _lemmas(rewritten, source)


def is_miswritten(source: Sequence[str], rewritten: Sequence[str]) -> bool:
    """Returns whether a sentence has lost its opening capital, or doubled a word or a mark."""
    before, after = "".join(source), "".join(rewritten)
    doubled = len(_DOUBLED_MARK.findall(after)) > len(_DOUBLED_MARK.findall(before))
    stutters = _repeats(rewritten) > _repeats(source)
    marks = (sum(map(x.count, '?!"()')) for x in (before, after))
    return (
        doubled or stutters or len({*marks}) > 1 or (before[:1].isupper() and after[:1].islower())
    )


def changed_words(source: Sequence[str], rewritten: Sequence[str], keeps_tense: bool) -> float:
    """Counts the words and marks that only one sentence has, apart from `not` and its `do`.

    Another form of a word counts for less. Auxiliaries count only if the tense should stay.
    """

    def counted(tokens: Sequence[str]) -> Counter[str]:
        words = (_IN_FULL.get(x, x) for x in map(fold, tokens) if x not in _COME_WITH_NOT)
        return Counter(x for x in words if keeps_tense or x not in _CARRY_TENSE)

    def as_lemmas(words: list[str], other: Sequence[str]) -> Counter[str]:
        pairs = zip(words, _lemmas_beside(words, other), strict=True)
        return Counter(word if word in AUXILIARIES else lemma for word, lemma in pairs)

    before, after = counted(source), counted(rewritten)
    lost = as_lemmas([*(before - after).elements()], rewritten)
    gained = as_lemmas([*(after - before).elements()], source)
    return (lost - gained).total() + (gained - lost).total() + (lost & gained).total() / 2


def small_words(tokens: Sequence[str]) -> Counter[str]:
    """Counts the articles and the prepositions, apart from the `by` of a passive."""
    return Counter("a" if x == "an" else x for x in map(fold, tokens) if x in _SMALL_WORDS)


def count_negations(tokens: Sequence[str]) -> int:
    """Counts the words that negate."""
    return sum(fold(x) in NEGATIONS for x in tokens)


def key_words(tokens: Sequence[str], other: Sequence[str]) -> dict[int, str]:
    """Returns the lemma of each word that is more than grammar, to compare with `other`'s."""
    words = {n: x for n, x in enumerate(map(fold, tokens)) if any(map(str.isalnum, x))}
    kept = {n: x for n, x in words.items() if x not in _GRAMMAR or x == "cannot"}
    return dict(zip(kept, _lemmas_beside(kept.values(), other), strict=True))


def _repeats(tokens: Sequence[str]) -> int:
    return sum(
        a == b for a, b in itertools.pairwise(map(fold, tokens)) if a.isalpha() and a != "had"
    )


def _readings(word: str) -> list[str]:
    return [stem(_LEMMAS.get(word, word)), stem(word)]


def _lemmas_beside(words: Iterable[str], other: Sequence[str]) -> list[str]:
    """Returns the stems. `lives` may be from `life` or `live`, so another sentence decides."""
    there = {x for token in other for x in _readings(fold(token))}
    return [next((x for x in own if x in there), own[0]) for own in map(_readings, words)]


def _lemmas(tokens: Sequence[str], other: Sequence[str]) -> list[str]:
    words = (x for token in map(fold, tokens) for x in token.replace("cannot", "can not").split())
    kept = (x for x in words if x not in _CARRY_TENSE | _ARTICLES and any(map(str.isalnum, x)))
    return _lemmas_beside(kept, other)
