"""Says in a plain word what a role means in its frame: `:ARG2` of `sell-01` is a goal."""

import re

from amrjax.graphs.frames import Frames, Role
from amrjax.graphs.modality import MODALS

_BY_TAG = {
    "PAG": "agent",
    "PPT": "patient",
    "GOL": "goal",
    "SRC": "source",
    "DIR": "source",
    "LOC": "location",
    "MNR": "manner",
    "TMP": "time",
    "EXT": "extent",
    "PRP": "purpose",
    "CAU": "cause",
    "COM": "companion",
    "PRD": "attribute",
}
# PropBank uses some tags for several things, which a role's description then tells apart.
_BY_DESCRIPTION = [
    (("DIR", "LOC"), re.compile(r"\b(start|source|from|origin)"), "source"),
    (("DIR", "LOC"), re.compile(r"\b(end|destination|goal|to|into|towards?)\b"), "goal"),
    (("DIR",), re.compile(r"\b(path|direction)"), "direction"),
    (("MNR",), re.compile(r"\binstrument"), "instrument"),
    (("PRD",), re.compile(r"\b(end|result|product)"), "result"),
]
TAG_MEANINGS = tuple(dict.fromkeys([*_BY_TAG.values(), *(x for _, _, x in _BY_DESCRIPTION)]))
"""The meanings that come from PropBank's function tags. Any other is a role's own description."""
_WITHOUT_A_FRAME = {":ARG0": "agent", ":ARG1": "patient"}
_MOST_WORDS = 3
_ABBREVIATED = {
    "mod": "modifier",
    "poss": "owner",
    "quant": "quantity",
    "ord": "rank",
    "op": "operand",
    "snt": "sentence",
    "li": "list item",
    "domain": "subject",
    "consist-of": "material",
}


def meaning_of(concept: str, role: str, frames: Frames) -> str:
    """Returns a role's meaning under a concept. The role must not be an inverse."""
    if not role.startswith(":ARG"):
        name = role[1:].rstrip("0123456789").removeprefix("prep-")
        return _ABBREVIATED.get(name, name.replace("-", " "))
    tag, description = frames.roles(concept).get(role, Role())
    described = re.split(r"[,;(]| --", description.lower())[0].strip()
    is_abstract = concept.endswith("-91") or (concept in MODALS and role != ":ARG0")
    if is_abstract and described:  # These roles are no agent or patient, whatever their tag.
        return described
    for tags, pattern, meaning in _BY_DESCRIPTION:
        if tag in tags and pattern.search(description.lower()):
            return meaning
    return _BY_TAG.get(tag) or described or _WITHOUT_A_FRAME.get(role, "argument")


def unusual_meaning(concept: str, role: str, frames: Frames) -> str:
    """Returns a numbered role's meaning in a few words, or nothing if its number implies that."""
    meaning = meaning_of(concept, role, frames)
    if meaning in (_WITHOUT_A_FRAME.get(role), "argument"):
        return ""
    return " ".join(re.findall(r"[a-z]+", meaning)[:_MOST_WORDS])


def only_unusual_meanings(frames: Frames) -> Frames:
    """Returns the least of the frames that gives the same results of `unusual_meaning`."""
    meanings = {x: {r: unusual_meaning(x, r, frames) for r in frames.roles(x)} for x in frames}
    roles = {x: {r: Role("", y) for r, y in own.items() if y} for x, own in meanings.items()}
    return Frames.of({frame: own for frame, own in roles.items() if own})
