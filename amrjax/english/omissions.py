"""Finds missing content by matching a sentence's words against a graph's labels, with no model."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from amrjax.english.aligner import Aligner
from amrjax.english.attachment import NodeTokens, attach, is_wordless
from amrjax.english.matching import (
    RELATED,
    fold,
    has_initials_or_adjective,
    has_negative_affix,
    match_scores,
)
from amrjax.english.tokens import words_of
from amrjax.english.word_lists import CLOSED_CLASS, CUES, IMPLIED_NEGATIONS, NUMBERS
from amrjax.graphs.content import Content, contents
from amrjax.graphs.graph import Graph

_DECIMAL = re.compile(r"-?\d+(\.\d+)?")
_TIME = re.compile(r"([012]?\d):(\d\d)")
_RUNS = re.compile(r"[^\W\d]+|\d+|[^\w\s-]")  # A run of letters or digits, or one symbol.
_OPTIONAL_NUMBERS = ("0", "1", "-1")  # English often words these as `no`, `a` and `last`.


class Matches(NamedTuple):
    """The result of matching a sentence's words against a graph's labels.

    Attributes:
        node_words: The words of each node that has any. A node with no word of its own, such as the
            `city` of a name, shares its neighbour's.
        missing: The expected content that no word matches.
        unmatched_words: The content words that match no node. Each may be a synonym.
        own_words: The words of the nodes that match one themselves.
    """

    node_words: NodeTokens
    missing: list[Content]
    unmatched_words: list[int]
    own_words: NodeTokens


def expected_content(graph: Graph) -> list[Content]:
    """Returns the graph's content that needs a word of its own in English.

    It leaves out what grammar alone can express, such as `you`, `and` or `cause`.
    """
    return [item for item in contents(graph) if _needs_a_word(item, graph)]


def match_strings(graph: Graph, tokens: Sequence[str], aligner: Aligner) -> Matches:
    """Matches a sentence's tokens with the graph's nodes, and finds the content that is missing."""
    words = [fold(token) for token in tokens]
    node_tokens = aligner.match(graph, words)
    missing = [
        x
        for x in expected_content(graph)
        if not _is_expressed(x, graph, tokens, words, node_tokens)
    ]
    taken = {word for indices in node_tokens.values() for word in indices}
    content = (n for n, x in enumerate(words) if x[:1].isalnum() and x not in CLOSED_CLASS)
    attach(graph, words, shared := dict(node_tokens))
    return Matches(shared, missing, [word for word in content if word not in taken], node_tokens)


def count_lost_negations(graph: Graph, text: str, aligner: Aligner) -> int:
    """Counts the graph's negations for which a sentence has no word or affix."""
    missing = match_strings(graph, words_of(text), aligner).missing if "-" in graph.nodes else []
    return sum(item.kind == "negation" for item in missing)


def whole_word_pattern(label: str) -> re.Pattern[str]:
    """Returns a pattern that finds a label as whole words.

    `12` is not found in `12.5`, but is found in `12th` and `12%`.
    """
    after = r"(?![.,:]?\d)" if label[-1:].isdigit() else r"(?!\w)"
    return re.compile(rf"(?<!\w)(?<!\d[.,:]){re.escape(label)}{after}")


def _needs_a_word(item: Content, graph: Graph) -> bool:
    """Returns whether a concept, name, number or negation needs a word of its own in English."""
    if item.kind != "concept":
        return item.kind != "number" or item.text not in _OPTIONAL_NUMBERS
    grammatical = item.text in CLOSED_CLASS or item.text in CUES
    return not grammatical and not is_wordless(graph, item.nodes[0])


def _is_expressed(
    item: Content,
    graph: Graph,
    tokens: Sequence[str],
    words: Sequence[str],
    node_tokens: NodeTokens,
) -> bool:
    """Returns whether the sentence expresses a given concept, name, number or negation.

    Names and numbers need their own spelling, because the aligner would take `Iraq` for `Iran`.
    """
    node = item.nodes[0]
    if item.kind == "name":
        spelled = all(_is_spelled(graph.word(part), words) for part in item.nodes)
        return spelled or has_initials_or_adjective(item.text, tokens)
    if item.kind == "number":
        by_value = node in node_tokens and _DECIMAL.fullmatch(item.text)
        spellings = [item.text, *_clock_readings(item.text)]
        return bool(
            by_value or any(whole_word_pattern(x).search(" ".join(words)) for x in spellings)
        )
    if node in node_tokens:
        return True
    if item.kind == "negation":
        (parent,) = (edge.parent for edge in graph.edges if edge.child == node)
        concept = fold(graph.word(parent))
        others = {
            word for other, indices in node_tokens.items() if other != parent for word in indices
        }
        free = (word for n, word in enumerate(words) if n not in others)
        return any(has_negative_affix(concept, x) or x in IMPLIED_NEGATIONS for x in free)
    # One word can express a concept that AMR repeats, as in `red and blue cars`.
    return max(match_scores(graph, node, "", words), default=0) >= RELATED


def _clock_readings(label: str) -> list[str]:
    """Returns the other ways to write a time of day, such as `5` and `five` for `17:00`."""
    if not (time := _TIME.fullmatch(label)):
        return []
    hour, minutes = (int(time[1]) - 1) % 12 + 1, time[2]
    if minutes != "00":
        return [f"{hour}:{minutes}", f"{hour}.{minutes}"]
    in_words = [word for word, value in NUMBERS.items() if value == hour][:1]
    return [f"{hour}:00", str(hour), *in_words, *["noon", "midnight"] * (hour == 12)]


def _is_spelled(label: str, words: Sequence[str]) -> bool:
    """Returns whether the words spell the label, in any tokenisation, hyphenation or plural."""
    pattern = r"[\s@-]*".join(map(re.escape, _RUNS.findall(fold(label))))
    return bool(re.search(rf"(?<!\w){pattern}s?(?!\w)", " ".join(words)))
