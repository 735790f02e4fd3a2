"""Compares a rewritten sentence's wording with that of its source.

AMR has no tense and no number, so a generator may change both without leaving the graph.
"""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

from amrjax.alignment import english
from amrjax.alignment.matching import fold, stem

_LEMMAS = {form: lemma for lemma, forms in english.IRREGULAR.items() for form in forms}
_LEMMAS |= {"n't": "not", "ca": "can", "cannot": "can", "could": "can", "might": "may"}
# A paraphrase must change more than these words.
_ARTICLES_AND_AUXILIARIES = frozenset("a an the that be do have will wo would shall 'll 'd".split())
_PRONOUNS_AND_MODALS = frozenset("i you he she we they can may must should".split())
# A paraphrase may add or drop `that` and `to`, as in `must` for `have to`.
_GRAMMAR = (english.CLOSED_CLASS | english.PREPOSITIONS) - {"that", "to", "have", "must", "how"}
_MANNER_ADVERB = re.compile(r"(?!early|only)\w+ly")
_DOUBLED_MARK = re.compile(r"[.,?!]{2}")
_FUTURE = frozenset("will wo shall 'll".split())
_PAST = frozenset("was were did had could would".split())
_PRESENT = frozenset("am is are 'm 're do does has have 've can ca may must should".split())


def is_reworded(source: Sequence[str], rewritten: Sequence[str]) -> bool:
    """Returns whether two sentences differ in more than case, punctuation, articles and tense."""
    return _lemmas(source) != _lemmas(rewritten)


def is_miswritten(source: Sequence[str], rewritten: Sequence[str]) -> bool:
    """Returns whether a sentence has lost its opening capital, or gained a mark such as `..`."""
    before, after = "".join(source), "".join(rewritten)
    doubled = len(_DOUBLED_MARK.findall(after)) > len(_DOUBLED_MARK.findall(before))
    return doubled or (before[:1].isupper() and after[:1].islower())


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
    return tense([verb]) == "past" or fold(verb) in english.UNCHANGING_PASTS


def lemma(word: str) -> str:
    """Returns a stem that all forms of a word share. The word must be in lower case."""
    return stem(_LEMMAS.get(word, word))


def auxiliaries(tokens: Sequence[str]) -> Counter[str]:
    """Counts a sentence's forms of `be`, `do` and `have`, by their lemmas."""
    lemmas = (_LEMMAS.get(x, x) for x in map(fold, tokens))
    return Counter(x for x in lemmas if x in ("be", "do", "have"))


def only_replaces_words(source: Sequence[str], rewritten: Sequence[str]) -> bool:
    """Returns whether a sentence keeps its source's word forms, word order and words of grammar.

    It may have replaced content words, and may have moved an adverb such as `carefully`.
    """
    before, after = (
        ["not" if x == "n't" else x for x in map(fold, tokens) if x[-1].isalnum()]
        for tokens in (source, rewritten)
    )
    lost, gained = Counter(before) - Counter(after), Counter(after) - Counter(before)
    if (gained and not lost) or {*map(lemma, before)} & {*map(lemma, gained)}:
        return False
    old_order, new_order = (
        [x for x in words if x not in lost | gained and not _MANNER_ADVERB.fullmatch(x)]
        for words in (before, after)
    )
    return old_order == new_order and _GRAMMAR.isdisjoint(lost | gained)


def has_participle_before_by(tokens: Sequence[str]) -> bool:
    """Returns whether a sentence has what looks like a passive with its agent."""
    verbs = {x for x, after in itertools.pairwise(map(fold, tokens)) if after == "by"}
    return any(
        may_be_past(x) or x in _LEMMAS for x in verbs - english.PASTS_THAT_ARE_NO_PARTICIPLES
    )


def changed_numbers(source: Sequence[str], rewritten: Sequence[str], nouns: Sequence[str]) -> int:
    """Returns how many of the nouns are singular in one sentence and plural in the other."""

    def forms(tokens: Sequence[str], noun: str) -> set[str]:
        return {word for word in map(fold, tokens) if lemma(word) == lemma(noun)}

    pairs = ((forms(source, x), forms(rewritten, x)) for x in {*nouns} - english.CLOSED_CLASS)
    return sum(bool(before and after and before != after) for before, after in pairs)


def key_words(tokens: Sequence[str]) -> dict[int, str]:
    """Returns the lemma of each content word, personal pronoun and modal verb, by its index."""
    lemmas = {n: lemma(x) for n, x in enumerate(map(fold, tokens)) if x[0].isalnum()}
    return {
        n: x
        for n, x in lemmas.items()
        if x in _PRONOUNS_AND_MODALS
        or not ({x, fold(tokens[n])} & (english.CLOSED_CLASS | _ARTICLES_AND_AUXILIARIES))
    }


def _lemmas(tokens: Sequence[str]) -> list[str]:
    words = (x for token in map(fold, tokens) for x in token.replace("cannot", "can not").split())
    lemmas = (_LEMMAS.get(x, x) for x in words if any(map(str.isalnum, x)))
    return [stem(x) for x in lemmas if x not in _ARTICLES_AND_AUXILIARIES]


def _is_past_form(word: str) -> bool:
    is_regular = len(word) > 3 and word.endswith("ed") and not word.endswith("eed")
    return is_regular or word in english.IRREGULAR_PASTS
