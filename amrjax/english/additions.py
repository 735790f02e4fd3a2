"""Finds the negations, names and numbers that a sentence has and its graph lacks."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from amrjax.english.known_words import KnownWords
from amrjax.english.matching import (
    RELATED,
    fold,
    has_initials_or_adjective,
    has_negative_affix,
    match_scores,
    stem,
)
from amrjax.english.omissions import Matches, match_strings
from amrjax.english.tokens import words_of
from amrjax.english.word_lists import (
    CLOSED_CLASS,
    NEGATIONS,
    NUMBERS,
    PREPOSITIONS,
    SCALES,
    SUBORDINATORS,
)
from amrjax.graphs.content import Kind, names
from amrjax.graphs.graph import Graph

# English can word each of these labels with a negation, as in `no apples` or `, isn't it?`.
_NEGATIVE_LABELS = NEGATIONS | frozenset("0 except instead-of lack request-confirmation".split())
_IDIOMS = {("not", "only"), ("no", "matter"), ("or", "not")}
_ALSO_OTHER_WORDS = frozenset("one once twice both first second third".split())
_NUMBER_WORDS = (NUMBERS.keys() | SCALES.keys()) - _ALSO_OTHER_WORDS
_NEVER_NAMES = CLOSED_CLASS | PREPOSITIONS | SUBORDINATORS
_TITLES = frozenset("mr mrs ms dr ok okay tv am pm a.m p.m".split())
_OPENS_A_SENTENCE = re.compile(r"""[.!?:;"“‘(\[—-]+""")


class Addition(NamedTuple):
    """A negation, name or number of a sentence that nothing in the graph accounts for.

    Attributes:
        kind: Which of the three it is.
        text: Its words, joined by spaces.
        words: The indices of its words.
    """

    kind: Kind
    text: str
    words: tuple[int, ...]


def find_additions(
    graph: Graph, tokens: Sequence[str], matches: Matches, vocabulary: KnownWords
) -> list[Addition]:
    """Returns what a sentence seems to have added to its graph, in the order of its words."""
    words = [fold(token) for token in tokens]
    taken = {word for indices in matches.node_words.values() for word in indices}
    free = [n for n in range(len(words)) if n not in taken]
    kinds: dict[int, Kind] = {
        **{n: "name" for n in free if _is_new_name(graph, tokens, n, vocabulary)},
        **{n: "number" for n in free if _is_new_number(graph, words[n])},
        **dict.fromkeys(_new_negations(graph, words, matches), "negation"),
    }
    additions = []
    for kind, run in itertools.groupby(range(len(words)), kinds.get):
        if kind:
            indices = tuple(run)
            additions.append(Addition(kind, " ".join(tokens[n] for n in indices), indices))
    return additions


def count_mismatches(graph: Graph, sentence: str, vocabulary: KnownWords) -> int:
    """Returns how many items string matching finds to be dropped from a sentence or added to it."""
    matches = match_strings(graph, words := words_of(sentence), vocabulary.aligner)
    return len(matches.missing) + len(find_additions(graph, words, matches, vocabulary))


def _new_negations(graph: Graph, words: Sequence[str], matches: Matches) -> list[int]:
    """Returns the negation words that are more than the graph can account for."""
    labels, matched = graph.words(), matches.node_words
    # `cannot` matches the concept `possible`, which does not account for its negation.
    accounting = (n for n in matched if n in graph.literals or labels[n] in _NEGATIVE_LABELS)
    unclaimed = {*range(len(words))} - {word for n in accounting for word in matched[n]}
    spare = sum(x in _NEGATIVE_LABELS and n not in matched for n, x in enumerate(labels))
    for parent, _, child, _ in (x for x in graph.edges if labels[x.child] == "-"):
        if any(has_negative_affix(fold(labels[parent]), words[n]) for n in matched.get(parent, ())):
            unclaimed.update(matched.get(child, ()))  # In `not unhurt`, the affix has said it.
        else:
            spare += NEGATIONS.isdisjoint(words[n] for n in matched.get(child, ()))
    for first, pair in enumerate(itertools.pairwise(words)):
        unclaimed -= {first, first + 1} if pair in _IDIOMS else set()
    # A second negation word may only continue the first, as in `neither ... nor`.
    repeats = {"nor", "neither"} if sum(x in NEGATIONS for x in words) > 1 else set()
    return [n for n in sorted(unclaimed) if words[n] in NEGATIONS - repeats][spare:]


def _is_new_number(graph: Graph, word: str) -> bool:
    """Returns whether a word is a number, and no label of the graph has its digits or its value."""
    labels = " ".join(graph.words()).lower()
    if word in _NUMBER_WORDS:
        value = NUMBERS.get(word) or SCALES.get(word, 0)
        return not re.search(rf"\b({word}|{value})\b" + "|000" * (word in SCALES), labels)
    known = {x.lstrip("0") for x in re.findall(r"\d+", labels)}
    known |= {str(int(x) - 12) for x in re.findall(r"\b(\d\d):\d\d", labels)}  # `17:00` is `5 pm`.
    digits = {x.lstrip("0") for x in re.findall(r"\d+", word.replace(",", ""))}
    return bool(re.match(r"-?\d", word) and digits - known - {""})


def _is_new_name(graph: Graph, tokens: Sequence[str], index: int, vocabulary: KnownWords) -> bool:
    """Returns whether a word is written as a name, and resembles no label of the graph."""
    token, word = tokens[index], fold(tokens[index])
    if not token[0].isupper() or word in _NEVER_NAMES or word.rstrip(".") in _TITLES:
        return False
    if index == 0 or _OPENS_A_SENTENCE.fullmatch(tokens[index - 1]):
        # Here any word has a capital, so a word that is known in lower case is no name.
        forms = (word, stem(word), word.removesuffix("s"), word.removesuffix("ly"))
        if any(x in vocabulary.nodes for x in forms) or vocabulary.is_one_subword(word):
            return False
    if any(has_initials_or_adjective(x.text, [token]) for x in names(graph).values() if x.text):
        return False
    parts, labels = re.findall(r"\w+", word), re.findall(r"\w+", fold(" ".join(graph.words())))
    roles = {edge.child: edge.role for edge in graph.edges}
    scores = (match_scores(graph, n, roles.get(n, ""), [word])[0] for n in range(len(graph.nodes)))
    return not {*parts} & {*labels} and max(scores, default=0) < RELATED
