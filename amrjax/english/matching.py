"""Scores how well a word expresses a node, by spelling and by rules about English and AMR."""

import functools
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence

import snowballstemmer

from amrjax.english.word_lists import (
    CLOSED_CLASS,
    CUES,
    DEMONYMS,
    FUNCTION_WORDS,
    IRREGULAR,
    MONTHS,
    NEGATIONS,
    NEGATIVE_PREFIXES,
    NUMBERS,
    SCALES,
)
from amrjax.graphs.graph import Graph

# The scores of an exact match, a related form, a cue word and a weak resemblance.
SAME, RELATED, CUED, FAINT = 1.0, 0.8, 0.7, 0.45

_STEMMER = snowballstemmer.stemmer("english")
_NUMERAL = re.compile(r"(-?\d[\d,]{0,20}(?:\.\d{1,20})?)(?:st|nd|rd|th|s|%)?")
_MAX_NUMBER_WORDS = 12


@functools.lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """Returns a word's Snowball stem."""
    return str(_STEMMER.stemWord(word))


def fold(word: str) -> str:
    """Normalises a word for matching: NFC, lower case and straight apostrophes."""
    return unicodedata.normalize("NFC", word).lower().replace("’", "'")


def match_scores(graph: Graph, node: int, role: str, words: Sequence[str]) -> list[float]:
    """Returns a score from 0 to 1 for how well each word expresses the node.

    `words` must be normalised with `fold`. `role` is that of the edge into the node.
    """
    label = fold(graph.word(node))
    if node not in graph.literals:
        if label == "name":  # The frame name-01 is a word; the bare concept holds a name's parts.
            return [SAME * (stem(word) == label != graph.nodes[node]) for word in words]
        is_frame = graph.nodes[node].endswith("-91")
        return [_concept_score(label, word, is_frame) for word in words]
    if role == ":polarity" and label == "-":
        return [SAME * (word in NEGATIONS) for word in words]
    if role == ":polite":
        return [SAME * (word == "please") for word in words]
    if role == ":mode":
        mark = {"interrogative": "?", "expressive": "!"}.get(label)
        return [CUED * (word == mark) for word in words]
    if (value := _numeral(label)) is not None and label[-1].isdigit():
        scores = [SAME * (word == label) for word in words]
        for span in number_spans(value, words):
            scores[span.start] = SAME
        return [max(s, _number_cue(value, role, w)) for s, w in zip(scores, words, strict=True)]
    return [_spelling_score(label, word) for word in words]


def number_spans(value: float, words: Sequence[str]) -> Iterator[range]:
    """Yields the spans of words that spell the value, such as `4.5 million` or `forty - four`."""
    for start in range(len(words)):
        total, group, end = 0.0, 0.0, None
        for index in range(start, min(len(words), start + _MAX_NUMBER_WORDS)):
            if index > start and words[index] in ("-", "@-@", "and", ","):
                continue
            parts = [words[index]] if _numeral(words[index]) else words[index].split("-")
            for part in parts:
                if (scale := SCALES.get(part.removesuffix("s"))) == 100:
                    group = (group or 1) * 100
                elif scale:
                    total, group = total + (group or 1) * scale, 0.0
                elif (number := NUMBERS.get(part, _numeral(part))) is not None:
                    group += number
                else:
                    break
            else:
                if end is None and abs(total + group - value) < 1e-6:
                    end = index + 1
                continue
            break
        if end is not None:
            yield range(start, end)


def has_initials_or_adjective(name: str, tokens: Sequence[str]) -> bool:
    """Returns whether a token is the name's initials or its adjective, as `US` or `Turkish`."""
    parts = fold(name).split()
    last, initials = parts[-1], "".join(x[0] for x in parts)
    roots = "|".join(re.escape(last[: max(len(last) - cut, 4)]) for cut in range(4))
    adjective = re.compile(rf"({roots})(i?an|ish|ese|i|ic|ine)s?")
    words = set(map(fold, tokens)) - CLOSED_CLASS - {last}
    abbreviations = {fold(x).replace(".", "") for x in tokens if x.isupper() or "." in x}
    return (
        not (words | abbreviations).isdisjoint(DEMONYMS.get(last, ()))
        or (len(parts) > 1 and initials in abbreviations)
        or any(map(adjective.fullmatch, words))
    )


def has_negative_affix(label: str, word: str) -> bool:
    """Returns whether the word is the label with a negative affix, as `unhappy` or `useless`."""
    return any(_spelling_score(label, rest) >= RELATED for rest in _without_negative_affix(word))


@functools.lru_cache(maxsize=100_000)
def _without_negative_affix(word: str) -> frozenset[str]:
    bare = [word.removeprefix(prefix) for prefix in NEGATIVE_PREFIXES]
    return frozenset([*bare, re.sub(r"less(ly|ness)?$", "", word)]) - {word}


def _numeral(word: str) -> float | None:
    """Returns the value of a word in digits, such as `1,200` or `3rd`, or else None."""
    match = _NUMERAL.fullmatch(word)
    return float(match[1].replace(",", "")) if match else None


def _number_cue(value: float, role: str, word: str) -> float:
    """Scores a word that implies a number without spelling it out.

    Such a word is a month's name, `last` for -1, `a` for 1, or a date that contains the number.
    """
    if role == ":month" and value in range(1, 13):
        month = MONTHS[int(value) - 1]
        return SAME * (word.rstrip(".") in (month, month[:3], month[:4]))
    if value == -1 and word == "last":
        return SAME
    if value == 1 and word in ("a", "an", "single", "every", "each"):
        return FAINT
    parts = re.findall(r"\d{1,20}", word)  # The numbers in a date, a time or a range.
    return FAINT * (len(parts) > 1 and value in map(float, parts))


@functools.lru_cache(maxsize=500_000)
def _concept_score(label: str, word: str, is_frame: bool) -> float:
    """Returns a score from 0 to 1 for how well a word expresses an AMR concept.

    The word may be spelled like the concept, be listed for it in `CUES` (`but` for
    `contrast`), or be the concept with a negative affix (`unhappy` for `happy`).
    """
    cued = CUED * (word in CUES.get(label, ())) * (1 if word.isalpha() else 0.7)
    if is_frame and label.startswith(("have-", "be-")):
        return cued
    score = _spelling_score(label, word)
    head, hyphen, _ = label.partition("-")
    if hyphen and not label.endswith(("-entity", "-quantity")):
        # give-up, at-least: the first part that carries meaning stands for the whole.
        main = next((p for p in label.split("-") if p not in FUNCTION_WORDS), head)
        score = max(score, 0.9 * _spelling_score(main, word))
    if has_negative_affix(label, word):
        score = max(score, RELATED)
    return max(score, cued)


@functools.lru_cache(maxsize=500_000)
def _spelling_score(label: str, word: str) -> float:
    """Returns a score from 0 to 1 for how closely a word resembles a node's label.

    It compares their spellings, irregular forms, stems and prefixes.
    """
    if not label or not word:
        return 0.0
    if word == label or word.replace("-", "") == label.replace("-", "") != "":
        return SAME
    if word in IRREGULAR.get(label, ()):
        return 0.95
    if word in FUNCTION_WORDS:
        return 0.0
    if stem(word) == stem(label):
        return 0.95
    if not word.isalnum() and len(parts := re.split(r"[-/ ]", word)) > 1:
        return RELATED * max(_spelling_score(label, part) for part in parts)
    if " " in label or "-" in label:  # The tokeniser may have split such a constant.
        return CUED * (word == re.split(r"[- ]", label)[0])
    if label[:3] != word[:3]:
        return FAINT * (len(label) >= 4 and label in word)
    shared = len(os.path.commonprefix([label, word]))  # noqa: RUF071
    shorter = min(len(label), len(word))
    if shared >= 4 and shared >= shorter - 2:
        return RELATED
    if shared == 3 == len(label) and re.fullmatch(r".?(er|est|ly|ness|ful|ier|iest|y)", word[3:]):
        return RELATED
    if shared >= 4 or (shared == 3 and shorter <= 4) or (len(label) >= 4 and label in word):
        return FAINT
    return 0.0
