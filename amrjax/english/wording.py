"""Compares a rewritten sentence's wording with that of its source.

AMR has no tense and no number, so a generator may change both without leaving the graph.
"""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

from amrjax.english.matching import fold, stem
from amrjax.english.word_lists import (
    CLOSED_CLASS,
    IRREGULAR,
    IRREGULAR_PASTS,
    PASTS_THAT_ARE_NO_PARTICIPLES,
    UNCHANGING_PASTS,
)

_LEMMAS = {form: lemma for lemma, forms in IRREGULAR.items() for form in forms}
_LEMMAS |= {"n't": "not", "ca": "can", "cannot": "can", "could": "can", "might": "may"}
# A paraphrase must change more than these words.
_ARTICLES_AND_AUXILIARIES = frozenset("a an the that be do have will wo would shall 'll 'd".split())
_PRONOUNS_AND_MODALS = frozenset("i you he she we they can may must should".split())
_NO_ADVERBS = frozenset(
    """only family assembly supply reply ally fly jelly belly july italy emily kelly lily sally
    molly lovely friendly lonely silly ugly elderly curly chilly daily weekly monthly apply
    rely""".split()
)
_NEVER_BEFORE_A_COMMA = frozenset("although because if unless until when while".split())
_DOUBLED_MARK = re.compile(r"[.,?!]{2}")
_FUTURE = frozenset("will wo shall 'll".split())
_PAST = frozenset("was were did had could would".split())
_PRESENT = frozenset("am is are 'm 're do does has have 've can ca may must should".split())


def is_reworded(source: Sequence[str], rewritten: Sequence[str]) -> bool:
    """Returns whether two sentences differ in more than case, punctuation, articles and tense."""
    return _lemmas(source) != _lemmas(rewritten)


def is_miswritten(source: Sequence[str], rewritten: Sequence[str]) -> bool:
    """Returns whether a sentence has lost its opening capital, or gained a `..` or a `?`."""
    before, after = "".join(source), "".join(rewritten)
    doubled = len(_DOUBLED_MARK.findall(after)) > len(_DOUBLED_MARK.findall(before))
    is_split = sum(map(rewritten.count, "?!")) > sum(map(source.count, "?!"))
    return doubled or is_split or (before[:1].isupper() and after[:1].islower())


def moves_a_comma(source: Sequence[str], rewritten: Sequence[str]) -> bool:
    """Returns whether a clause has lost the comma before it, or gained one after its first word.

    Without its comma, a `which` restricts its noun, and a `because` falls under a `not`.
    """
    before, after = (Counter(itertools.pairwise(map(fold, x))) for x in (source, rewritten))
    lost = {word for mark, word in before - after if mark == "," and word in rewritten}
    gained = {word for word, mark in after - before if mark == ","}
    return bool(lost & {"which", "who", "because"} or gained & _NEVER_BEFORE_A_COMMA)


def count_pasts(tokens: Sequence[str]) -> int:
    """Returns how many of a sentence's words look like a past tense."""
    return sum(tense([x]) == "past" for x in tokens)


def has_past_after_do_not(tokens: Sequence[str]) -> bool:
    """Returns whether a sentence has an error such as `did not shrank`."""
    words = [*map(fold, tokens)]
    return any(
        lemma(do) == "do" and lemma(negation) == "not" and _is_past_form(verb)
        for do, negation, verb in zip(words, words[1:], words[2:], strict=False)
    )


def tense(tokens: Sequence[str]) -> str:
    """Returns `past`, `present` or `future`, judged by the first verb form that shows a tense."""
    for word in map(fold, tokens):
        if word in _FUTURE:
            return "future"
        if word in _PRESENT:
            return "present"
        if word in _PAST or _is_past_form(word):
            return "past"
    return "present"


def may_be_past(verb: str) -> bool:
    """Returns whether a verb's form is that of its past tense, as both `sold` and `put` are."""
    return tense([verb]) == "past" or fold(verb) in UNCHANGING_PASTS


def lemma(word: str) -> str:
    """Returns a stem that all forms of a word share. The word must be in lower case."""
    return stem(_LEMMAS.get(word, word))


def auxiliaries(tokens: Sequence[str]) -> Counter[str]:
    """Counts a sentence's forms of `be`, `do` and `have`, by their lemmas."""
    lemmas = (_LEMMAS.get(x, x) for x in map(fold, tokens))
    return Counter(x for x in lemmas if x in ("be", "do", "have"))


def is_manner_adverb(word: str) -> bool:
    """Returns whether a word in lower case looks like an adverb such as `carefully`."""
    return word.endswith("ly") and word not in _NO_ADVERBS


def may_be_participle(verb: str) -> bool:
    """Returns whether a verb's form may be its past participle, as `seen` is and `saw` is not."""
    is_irregular = verb in _LEMMAS and not verb.endswith(("s", "ing"))
    return (may_be_past(verb) or is_irregular) and verb not in PASTS_THAT_ARE_NO_PARTICIPLES


def changed_numbers(source: Sequence[str], rewritten: Sequence[str], nouns: Sequence[str]) -> int:
    """Returns how many of the nouns are singular in one sentence and plural in the other."""

    def forms(tokens: Sequence[str], noun: str) -> set[str]:
        return {word for word in map(fold, tokens) if lemma(word) == lemma(noun)}

    pairs = ((forms(source, x), forms(rewritten, x)) for x in {*nouns} - CLOSED_CLASS)
    return sum(bool(before and after and before != after) for before, after in pairs)


def key_words(tokens: Sequence[str]) -> dict[int, str]:
    """Returns the lemma of each content word, personal pronoun and modal verb, by its index."""
    lemmas = {n: lemma(x) for n, x in enumerate(map(fold, tokens)) if x[0].isalnum()}
    return {
        n: x
        for n, x in lemmas.items()
        if x in _PRONOUNS_AND_MODALS
        or not ({x, fold(tokens[n])} & (CLOSED_CLASS | _ARTICLES_AND_AUXILIARIES))
    }


def _lemmas(tokens: Sequence[str]) -> list[str]:
    words = (x for token in map(fold, tokens) for x in token.replace("cannot", "can not").split())
    lemmas = (_LEMMAS.get(x, x) for x in words if any(map(str.isalnum, x)))
    return [stem(x) for x in lemmas if x not in _ARTICLES_AND_AUXILIARIES]


def _is_past_form(word: str) -> bool:
    is_regular = len(word) > 3 and word.endswith("ed") and not word.endswith("eed")
    return is_regular or word in IRREGULAR_PASTS
