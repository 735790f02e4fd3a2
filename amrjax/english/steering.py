"""Corrects a parse by the frame and the roles that people gave one of its predicates."""

from collections.abc import Mapping
from typing import NamedTuple

import penman
from penman.models.amr import model as amr_model

from amrjax.graphs.editable import EditableGraph
from amrjax.graphs.example import Span, gap_between
from amrjax.graphs.frames import Frames
from amrjax.graphs.graph import ARGUMENT

_NEVER_A_PREDICATE = ("person", "thing", "name", "you")
_ALSO_NUMBERED = (":source", ":destination", ":location", ":beneficiary", ":instrument", ":topic")


class Predicate(NamedTuple):
    """A labelled predicate: its frame, the span of its word, and that of each numbered role."""

    frame: str
    span: Span
    roles: dict[str, Span]


class PlainSentence(NamedTuple):
    """A sentence and, if it is one of PropBank's examples, the predicate that people labelled."""

    id: str
    text: str
    predicate: Predicate | None = None


def steer(
    parse: str, spans: Mapping[str, Span], predicate: Predicate, frames: Frames
) -> str | None:
    """Returns a parse with a predicate's frame and roles, or None if its structure is another."""
    if predicate.frame not in frames:  # As `be-01`, for which AMR has no node.
        return parse
    graph = EditableGraph(penman.decode(parse, model=amr_model))
    at_the_word = [
        x
        for x, span in spans.items()
        if gap_between(span, predicate.span) < 0 and graph.concepts[x] not in _NEVER_A_PREDICATE
    ]
    node = max(at_the_word, key=graph.is_frame, default=None)
    if node is None or graph.concepts[node].endswith("-91") or graph.name(node):
        return None
    graph.concepts[node], roles = predicate.frame, []
    for branch in (x for x in graph.all_branches() if x.triple[0] == node):
        _, role, child = branch.triple
        if child in graph.concepts and (ARGUMENT.fullmatch(role) or role in _ALSO_NUMBERED):
            place = next((spans[x] for x in graph.below(child) if x in spans), None)
            inside = (
                x for x, span in predicate.roles.items() if place and gap_between(span, place) < 0
            )
            role = next(inside, role)
            branch.role = amr_model.invert_role(role) if branch.is_inverted else role
        roles += [role] * bool(ARGUMENT.fullmatch(role))
    is_sound = len({*roles}) == len(roles) and {*roles} <= frames.roles(predicate.frame).keys()
    if not is_sound or not predicate.roles.keys() <= {*roles}:
        return None
    return penman.encode(graph.to_graph(), model=amr_model, indent=None)
