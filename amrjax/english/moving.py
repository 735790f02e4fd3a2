"""Moves a sentence's phrases with their own characters, so that a model need only join them."""

import dataclasses
import re
from collections.abc import Iterator

from amrjax.english.gap_places import GapPlaces
from amrjax.english.word_lists import CLOSED_CLASS, SUBORDINATORS
from amrjax.graphs.example import Span

_PAIRS = (("(", ")"), ("[", "]"), ("“", "”"))
_FULL_STOPS = (".", "?", "!")
_CORE_ROLE = re.compile(r":(ARG\d|op\d|snt\d|domain|polarity|mode)")


def whole_phrase(places: GapPlaces, tokens: set[int]) -> range | None:
    """Returns tokens as a range, unless moving them would cut a word, a phrase or a quotation."""
    if not tokens or len(tokens) <= max(tokens) - min(tokens):
        return None
    phrase = range(min(tokens), max(tokens) + 1)
    start, end = _characters(places, phrase)
    text, before, after = places.text[start:end], places.text[:start], places.text[end:]
    is_open = text.count('"') % 2 or any(text.count(a) != text.count(b) for a, b in _PAIRS)
    is_cut = before[-1:].strip(' "“(') or after[:1].strip(' "”),.;:?!')
    has_the_full_stop = text.endswith(".") and not after.strip()  # As a last word `U.S.` has.
    has_a_clitic_verb = is_pronoun(places, phrase) and after.startswith(("'", "’"))
    return None if is_open or has_the_full_stop or (is_cut and not has_a_clitic_verb) else phrase


def is_pronoun(places: GapPlaces, phrase: range) -> bool:
    """Returns whether a phrase is one word whose form may depend on its place, as `she` is."""
    return len(phrase) == 1 and places.words[phrase[0]] in CLOSED_CLASS


def exchanged(places: GapPlaces, first: range, second: range) -> GapPlaces:
    """Returns the sentence with an earlier and a later phrase exchanged. Tokens keep their indices.

    The sentence's opening capital stays at its start.
    """
    (a, b), (c, d), text = _characters(places, first), _characters(places, second), places.text
    left, right = text[a:b], text[c:d]
    if not any(map(str.isalnum, text[:a])) and left[0].isupper():
        right = _capitalised(right)
        if not _keeps_its_capital(places, first[0]):
            left = _with_initial(left, left[0].lower())
    right += " " * text[b:].startswith(("'", "’"))  # The verb of "We're" becomes a word.

    def moved(token: Span) -> Span:
        more = len(right) - len(left)
        shifts = [(d, len(right) - (d - c)), (c, a - c), (b, more), (a, c - a + more), (0, 0)]
        shift = next(shift for start, shift in shifts if token[0] >= start)
        return token[0] + shift, token[1] + shift

    target = text[:a] + right + text[b:c] + left + text[d:]
    tokens = tuple(map(moved, places.example.tokens))
    return GapPlaces(dataclasses.replace(places.example, target=target, tokens=tokens))


def rotations(places: GapPlaces) -> Iterator[str]:
    """Yields the sentence with its two parts exchanged, for each place where a modifier may part.

    Those are its commas, and the starts of its subordinate clauses and its predicates' modifiers.
    Many of the results are not English, so a model must judge them.
    """
    words, text, end = places.words, places.text, len(places.words) - 1
    if words[end] not in _FULL_STOPS:
        return
    starts = {
        min(places.with_preposition(places.phrase(edge.child)), default=0)
        for edge in places.graph.edges
        if not places.is_noun(edge.parent) and not _CORE_ROLE.match(edge.role)
    }
    for cut in range(2, end):
        comma = words[cut - 1] == ","
        if not (comma or cut in starts or words[cut] in SUBORDINATORS):
            continue
        first, second = (whole_phrase(places, {*x}) for x in (range(cut - comma), range(cut, end)))
        if first and second:
            left, right = (text[slice(*_characters(places, x))] for x in (first, second))
            left = left if _keeps_its_capital(places, 0) else _with_initial(left, left[0].lower())
            stop = text[_characters(places, second)[1] :]
            yield f"{_capitalised(right)}, {left}{stop}"


def _characters(places: GapPlaces, phrase: range) -> Span:
    return places.example.tokens[phrase[0]][0], places.example.tokens[phrase[-1]][1]


def _keeps_its_capital(places: GapPlaces, token: int) -> bool:
    word, graph = places.example.words()[token], places.graph
    names = (node for node in graph.literals if graph.nodes[node][:1].isupper())
    return word == "I" or word[1:] != word[1:].lower() or any(token in places.own(x) for x in names)


def _capitalised(text: str) -> str:
    """Gives a phrase a capital, unless it begins with a word like `mRNA` or `p53`."""
    word = text.split()[0]
    is_a_symbol = word != word.lower() or any(map(str.isdigit, word))
    return text if is_a_symbol else _with_initial(text, text[0].upper())


def _with_initial(text: str, initial: str) -> str:
    """Replaces a text's first letter, unless that would change its length, as `ß` does."""
    return initial + text[1:] if len(initial) == 1 else text
