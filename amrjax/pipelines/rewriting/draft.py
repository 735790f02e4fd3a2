"""A draft of a rewritten sentence: words of the source, each with a weight for search.

A graph leaves out tense, plurals and articles, and a generator shuns an unlikely sentence. A draft
gives those back. It need not be grammatical, since search departs from it where it must.
"""

import difflib
from collections.abc import Sequence
from typing import NamedTuple

from amrjax.decoding.results import WeightedPieces
from amrjax.english.matching import fold
from amrjax.english.tokens import tokenise
from amrjax.features.pieces import Pieces

_FIRM, _LOOSE = 8.0, 0.75  # In nats. A word is loose if the edit may call for another form of it.
_INSERTION_COST = 4.0
_OBJECT_FORMS = {"I": "me", "he": "him", "she": "her", "we": "us", "they": "them"}
_SUBJECT_FORMS = {form: pronoun for pronoun, form in _OBJECT_FORMS.items()}


class Word(NamedTuple):
    """A token of a draft. `joined` means that no space stands before it."""

    text: str
    weight: float = _FIRM
    joined: bool = False

    def loosened(self) -> "Word":
        """Returns this word with a weight that search can easily give up."""
        return self._replace(weight=_LOOSE)


Draft = list[Word]
NOTHING = Word("")  # It holds the place of a removed word, so that the others keep their indices.
GAP = Word("", 0.0)  # It stands for one word, which the generator chooses.


def draft_of(sentence: str, starts_with_name: bool) -> Draft:
    """Returns a sentence's tokens, without the capital that only marks its start."""
    first, *rest = (
        Word(sentence[start:end], joined=bool(sentence[:start][-1:].strip()))
        for start, end in tokenise(sentence)
    )
    return [first if starts_with_name else Word(first.text.lower()), *rest]


def as_subject(phrase: Draft) -> Draft:
    """Returns a phrase for a new place before its verb, where `him` becomes `he`."""
    return _inflected(phrase, _SUBJECT_FORMS)


def as_object(phrase: Draft) -> Draft:
    """Returns a phrase for a new place after its verb, where `he` becomes `him`."""
    return _inflected(phrase, _OBJECT_FORMS)


def exchanged(words: Draft, places: tuple[range, range], is_subject: bool) -> Draft:
    """Returns a draft with two phrases exchanged. `is_subject` describes the earlier place."""
    first, second = sorted(places, key=lambda x: x.start)
    return [
        *words[: first.start],
        *(as_subject if is_subject else as_object)(words[second.start : second.stop]),
        *words[first.stop : second.start],
        *as_object(words[first.start : first.stop]),
        *words[second.stop :],
    ]


def encode_draft(draft: Draft, pieces: Pieces, is_complete: bool) -> WeightedPieces:
    """Returns a draft as subwords, each of which has the least weight of its tokens.

    If the draft `is_complete`, a new word is free only at a gap or beside a loose word.
    """
    text, spans, words = "", [], [x for x in draft if x.text]
    for word in words:
        start = len(text := text + " " * bool(text and not word.joined))
        text += word.text if start else word.text[0].upper() + word.text[1:]
        spans.append((start, len(text)))
    ids = pieces.encode(text)
    weights, costs = [_FIRM] * len(ids), [_INSERTION_COST * is_complete] * (len(ids) + 1)
    all_positions, place = iter(pieces.token_positions(text, spans)), 0
    for word in draft:
        for position in next(all_positions) if word.text else ():
            weights[position], place = min(weights[position], word.weight), position + 1
            if word.weight != _FIRM:
                costs[position] = 0.0
        if word.weight != _FIRM:
            costs[place] = 0.0
    return WeightedPieces(ids, weights, costs)


def is_firm(draft: Draft) -> bool:
    """Returns whether a draft fixes any word, and is not only a loose guide."""
    return any(x.weight == _FIRM for x in draft)


def distance(draft: Draft, tokens: Sequence[str]) -> int:
    """Returns how many edits of firm words turn a draft into a sentence, ignoring punctuation.

    A loose word may be left out or replaced for nothing, and a gap must be filled.
    """
    words = [x for x in draft if x == GAP or any(map(str.isalnum, x.text))]
    ours = [_spelled_out(x.text) for x in words]
    theirs = [_spelled_out(x) for x in tokens if any(map(str.isalnum, x))]
    steps = difflib.SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()

    def edits(old: Draft, new: int) -> int:
        firm = sum(x.weight == _FIRM for x in old)
        return max(firm, new - len(old), firm + old.count(GAP) - new)

    return sum(edits(words[a:b], d - c) for kind, a, b, c, d in steps if kind != "equal")


def _spelled_out(token: str) -> str:
    return {"n't": "not", "ca": "can", "wo": "will"}.get(fold(token), fold(token))


def _inflected(phrase: Draft, pronouns: dict[str, str]) -> Draft:
    """Changes the case of a pronoun that is the whole phrase, or its last conjunct."""
    head, *rest = phrase
    *others, last = Word(head.text, head.weight), *rest
    is_whole = not others or others[-1].text in ("and", "or")
    return [*others, last._replace(text=pronouns.get(last.text, last.text)) if is_whole else last]
