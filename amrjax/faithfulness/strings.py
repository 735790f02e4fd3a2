"""What matching a sentence's words against a graph's labels shows. It needs no network."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from amrjax.alignment import english
from amrjax.alignment.aligner import Aligner
from amrjax.alignment.attachment import NodeTokens, attach, is_wordless
from amrjax.alignment.matching import RELATED, fold, has_negative_affix, match_scores
from amrjax.graphs.content import Content, contents
from amrjax.graphs.graph import Graph

_DECIMAL = re.compile(r"-?\d+(\.\d+)?")
_RUNS = re.compile(r"[^\W\d]+|\d+|[^\w\s-]")  # Of letters, of digits, or one mark.
_UNSPOKEN_NUMBERS = ("0", "1", "-1")  # These are `no`, `a` and `last` as often as not.


class Matches(NamedTuple):
    """The words of each node that has some, and what has none.

    In `shared`, a node such as the `city` of a name has its neighbour's words. `spare` are the
    content words that no node took, each of which may be a synonym.
    """

    shared: NodeTokens
    missing: list[Content]
    spare: list[int]


def expected_content(graph: Graph) -> list[Content]:
    """The contents that English gives a word. Grammar can stand for `you`, `and` or `cause`."""
    return [item for item in contents(graph) if _needs_a_word(item, graph)]


def match_strings(graph: Graph, tokens: Sequence[str], aligner: Aligner) -> Matches:
    words = [fold(token) for token in tokens]
    placed = aligner.match(graph, words)
    missing = [x for x in expected_content(graph) if not _is_there(x, graph, tokens, words, placed)]
    taken = {word for found in placed.values() for word in found}
    content = (n for n, x in enumerate(words) if x[:1].isalnum() and x not in english.CLOSED_CLASS)
    attach(graph, words, placed)
    return Matches(placed, missing, [word for word in content if word not in taken])


def whole_word_pattern(label: str) -> re.Pattern[str]:
    """Finds a label as whole words. `12` is not in `12.5`, but is in `12th` and `12%`."""
    after = r"(?![.,:]?\d)" if label[-1:].isdigit() else r"(?!\w)"
    return re.compile(rf"(?<!\w)(?<!\d[.,:]){re.escape(label)}{after}")


def has_initials_or_adjective(name: str, tokens: Sequence[str]) -> bool:
    """Whether a token is the name's initials or its adjective: `US`, `Turkish`."""
    parts = fold(name).split()
    last, initials = parts[-1], "".join(x[0] for x in parts)
    roots = "|".join(re.escape(last[: max(len(last) - cut, 4)]) for cut in range(4))
    adjective = re.compile(rf"({roots})(i?an|ish|ese|i|ic|ine)s?")
    words = set(map(fold, tokens)) - english.CLOSED_CLASS - {last}
    short = {fold(x).replace(".", "") for x in tokens if x.isupper() or "." in x}
    return (
        not (words | short).isdisjoint(english.DEMONYMS.get(last, ()))
        or (len(parts) > 1 and initials in short)
        or any(map(adjective.fullmatch, words))
    )


def _needs_a_word(item: Content, graph: Graph) -> bool:
    if item.kind != "concept":
        return item.kind != "number" or item.text not in _UNSPOKEN_NUMBERS
    grammatical = item.text in english.CLOSED_CLASS or item.text in english.CUES
    return not grammatical and not is_wordless(graph, item.nodes[0])


def _is_there(
    item: Content, graph: Graph, tokens: Sequence[str], words: Sequence[str], placed: NodeTokens
) -> bool:
    """Names and numbers need their own spelling: the aligner would take `Iraq` for `Iran`."""
    node = item.nodes[0]
    if item.kind == "name":
        spelled = all(_is_spelled(graph.word(part), words) for part in item.nodes)
        return spelled or has_initials_or_adjective(item.text, tokens)
    if item.kind == "number":
        by_value = node in placed and _DECIMAL.fullmatch(item.text)
        return bool(by_value or whole_word_pattern(item.text).search(" ".join(words)))
    if node in placed:
        return True
    if item.kind == "negation":
        (parent,) = (edge.parent for edge in graph.edges if edge.child == node)
        concept = fold(graph.word(parent))
        others = {word for other, found in placed.items() if other != parent for word in found}
        free = (word for n, word in enumerate(words) if n not in others)
        return any(has_negative_affix(concept, x) or x in english.IMPLIED_NEGATIONS for x in free)
    # English says once what AMR repeats: `red and blue cars`.
    return max(match_scores(graph, node, "", words), default=0) >= RELATED


def _is_spelled(label: str, words: Sequence[str]) -> bool:
    """However it was tokenised or hyphenated, and perhaps in the plural."""
    pattern = r"[\s@-]*".join(map(re.escape, _RUNS.findall(fold(label))))
    return bool(re.search(rf"(?<!\w){pattern}s?(?!\w)", " ".join(words)))
