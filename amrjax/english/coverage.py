"""Finds the words that a parse's nodes come from, and what the parse has left out or invented."""

import dataclasses
import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from amrjax.english.additions import find_additions
from amrjax.english.anchoring import canonical
from amrjax.english.anchors import Anchor, Anchors, is_required, looks_like_a_name
from amrjax.english.attachment import NodeTokens
from amrjax.english.known_words import KnownWords
from amrjax.english.matching import fold
from amrjax.english.omissions import Matches, match_strings
from amrjax.english.word_lists import CUES, PREPOSITIONS, SUBORDINATORS
from amrjax.graphs.content import names
from amrjax.graphs.example import Span, gap_between
from amrjax.graphs.graph import Graph

# AMR expresses these by a role or a mode, if at all.
_NEED_NO_NODE = PREPOSITIONS | SUBORDINATORS | {word for own in CUES.values() for word in own}


class Fault(NamedTuple):
    """A value, name, negation or word that a parse lacks, or that it has and the sentence lacks."""

    kind: str
    text: str
    is_invented: bool = False


@dataclasses.dataclass(frozen=True)
class Coverage:
    """How a parse covers its sentence.

    Attributes:
        spans: The characters of each node that a word expresses.
        faults: What is missing or invented.
    """

    spans: dict[int, Span]
    faults: list[Fault]

    @classmethod
    def of(
        cls, graph: Graph, anchors: Anchors, pointed: Mapping[int, Anchor], known: KnownWords
    ) -> "Coverage":
        """Aligns a parse with its sentence. `pointed` has the anchors of its constants, if any."""
        tokens = anchors.tokens
        words = [anchors.text[start:end] for start, end in tokens]
        matches = match_strings(graph, words, known.aligner)
        additions = find_additions(graph, words, matches, known)
        reported = {word for x in additions for word in x.words}
        # The aligner may guess that a word is a concept's synonym, but a lost name is none.
        likely_names = {n for n, word in enumerate(words) if _is_likely_name(word, n == 0)}
        candidates = ["" if n in reported | likely_names else fold(x) for n, x in enumerate(words)]
        node_tokens = known.aligner.complete(graph, candidates, matches.own_words)
        spans = {n: (tokens[min(own)][0], tokens[max(own)][1]) for n, own in node_tokens.items()}
        faults = _missing_values(graph, anchors, pointed)
        faults += [Fault(x.kind, x.text) for x in additions if x.kind != "number"]
        faults += _unmatched(anchors, words, matches, node_tokens, reported)
        for item in matches.missing:
            if item.nodes[0] not in (node_tokens if item.kind == "concept" else pointed):
                faults.append(Fault(item.kind, item.text, is_invented=True))
        for node, name in names(graph).items():
            if span := _find_name(name.text, anchors.text, spans.get(node, (0, 0))):
                bearers = (x.parent for x in graph.edges if (x.role, x.child) == (":name", node))
                spans |= dict.fromkeys([node, *bearers], span)
            elif all(part in pointed for part in name.nodes):
                faults.append(Fault("name", name.text, is_invented=True))
        return cls(spans, faults + _repeated(anchors, pointed))

    @property
    def warnings(self) -> tuple[str, ...]:
        """A message for each kind of fault, which lists the faults of that kind."""
        by_kind: dict[tuple[str, bool], list[str]] = {}
        for kind, text, is_invented in dict.fromkeys(self.faults):
            by_kind.setdefault((kind, is_invented), []).append(repr(text))
        return tuple(
            f"the {'sentence has no word for' if is_invented else 'graph lacks'} "
            f"the {kind}{'s' * (len(texts) > 1)} {', '.join(texts)}"
            for (kind, is_invented), texts in by_kind.items()
        )


def _find_name(name: str, text: str, near: Span) -> Span | None:
    """Returns the nearest place with a name's words in order, as "Ann and Bo Lee" has Ann Lee's."""
    for between in (r"\W*", r"\W+(?:(?:and|or|[A-Z]\w*+)\W++){1,4}|\W*"):
        pattern = f"(?:{between})".join(map(re.escape, name.split()))
        if places := [match.span() for match in re.finditer(pattern, text)]:
            return min(places, key=lambda x: gap_between(x, near))
    return None


def _is_likely_name(word: str, is_first: bool) -> bool:
    return looks_like_a_name(word) and not (is_first and word[0].isupper())


def _missing_values(graph: Graph, anchors: Anchors, pointed: Mapping[int, Anchor]) -> list[Fault]:
    """Returns the values that no constant has whole. A name may have one, as `Apollo 11` has."""
    placed = {n for anchor in pointed.values() for n in _characters(anchor, anchors.text)}
    spelled = {canonical(graph.nodes[node]) for node in graph.literals - pointed.keys()}
    return [
        Fault("value", words)
        for text, own in anchors.values.items()
        for (start, end), _, value in own
        if text in anchors.required and is_required(words := anchors.text[start:end])
        if any(n not in placed and not anchors.text[n].isspace() for n in range(start, end))
        if value and any(canonical(constant) not in spelled for _, constant in value.attributes)
    ]


def _repeated(anchors: Anchors, pointed: Mapping[int, Anchor]) -> list[Fault]:
    """Returns a fault for each use of a name beyond its mentions. AMR may repeat one, but once."""
    uses = Counter(x.label for x in pointed.values() if not x.value)
    spare = {x: count - max(anchors.text.count(x), 1) - 1 for x, count in uses.items()}
    return [Fault("repeated name", x, is_invented=True) for x in Counter(spare).elements()]


def _characters(anchor: Anchor, text: str) -> list[int]:
    """Returns the positions of an anchor's characters. A string's words need not be neighbours."""
    if anchor.value:
        return [*range(*anchor.span)]
    matches = (re.compile(re.escape(x)).search(text, *anchor.span) for x in anchor.label.split())
    return [n for match in matches if match for n in range(*match.span())]


def _unmatched(
    anchors: Anchors,
    words: list[str],
    matches: Matches,
    node_tokens: NodeTokens,
    reported: set[int],
) -> list[Fault]:
    """Returns the content words that have no node, not even one that may be their synonym."""
    values = {anchor.span for own in anchors.values.values() for anchor in own}
    taken = reported | {token for own in node_tokens.values() for token in own}
    said = {fold(words[token]) for token in taken}  # A second mention is a re-entrancy.
    return [
        Fault("name" if _is_likely_name(words[n], n == 0) else "word", words[n])
        for n in matches.unmatched_words
        if fold(words[n]) not in said | _NEED_NO_NODE and anchors.tokens[n] not in values
    ]
