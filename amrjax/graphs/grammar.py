"""The grammatical features that AMR leaves out: tense, aspect, voice, number and definiteness."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Literal, TypeVar

Node = TypeVar("Node")
_SPACE_IN_AN_ITEM = re.compile(r"\s*([=,])\s*+(?![^\s=,]+\s*=)")
_BETWEEN_ITEMS = re.compile(r"[,;](?=[^\s=,;]+\s*=)")

GROUPS = {
    "tense": ("past", "present", "future"),
    "progressive": ("progressive",),
    "perfect": ("perfect",),
    "voice": ("passive",),
    "number": ("singular", "plural"),
    "definiteness": ("definite", "indefinite"),
}
"""A word has at most one feature of each group."""
FEATURES = tuple(feature for group in GROUPS.values() for feature in group)
"""All the features, in the order in which they are written."""
NOUN_FEATURES = frozenset([*GROUPS["number"], *GROUPS["definiteness"]])

Tense = Literal["past", "present", "future"]
Tags = tuple[str, ...]
"""The features of one word, in the order of `FEATURES`."""


def to_classes(tags: Collection[str]) -> list[int]:
    """Returns the number of a word's feature in each group, from 1, or 0 if it has none."""
    return [
        next((n for n, feature in enumerate(group, 1) if feature in tags), 0)
        for group in GROUPS.values()
    ]


def from_classes(classes: Iterable[int]) -> Tags:
    """Returns the features that `to_classes` numbered."""
    return tuple(group[n - 1] for group, n in zip(GROUPS.values(), classes, strict=True) if n)


def with_feature(tags: Tags, feature: str) -> Tags:
    """Returns the features with one added, in place of any other of its group."""
    (group,) = (x for x in GROUPS.values() if feature in x)
    return tuple(x for x in FEATURES if x == feature or (x in tags and x not in group))


def format_grammar(grammar: Mapping[str, Tags]) -> str:
    """Returns the value of `::grammar` for the features of some variables."""
    return " ".join(f"{variable}={','.join(tags)}" for variable, tags in grammar.items() if tags)


def is_grammar_key(key: str) -> bool:
    """Returns whether a key of a graph's metadata is `grammar`, however it was typed."""
    return key.lower().rstrip(":") == "grammar"


def grammar_items(text: str) -> Iterator[tuple[str, list[str]]]:
    """Yields each variable of a value of `::grammar` with its features, which are not checked."""
    for item in _SPACE_IN_AN_ITEM.sub(r"\1", _BETWEEN_ITEMS.sub(" ", text)).split():
        variable, _, listed = item.rstrip(",;").partition("=")
        yield variable, [x for x in listed.lower().split(",") if x]


def has_tense(tags: Tags) -> bool:
    """Returns whether one of the features is a tense."""
    return any(x in GROUPS["tense"] for x in tags)


def features_of_nodes(
    spans: Mapping[Node, tuple[int, int]], features: Mapping[tuple[int, int], Tags]
) -> dict[Node, Tags]:
    """Gives each word's features to the first node that it expresses, such as a name's `person`."""
    grammar, unclaimed = {}, {span: own for span, own in features.items() if own}
    for node, (start, end) in spans.items():
        if words := [span for span in unclaimed if start <= span[0] and span[1] <= end]:
            grammar[node] = [unclaimed.pop(word) for word in words][-1]
    return grammar
