"""The grammatical features that AMR leaves out: tense, aspect, voice, number and definiteness."""

from collections.abc import Collection, Iterable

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
