"""The frames that exist, such as `give-up-07`, and the numbered roles of each."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from amrjax.graphs.graph import Graph
from amrjax.graphs.roles import NUMBERED_ROLES, is_known_role
from amrjax.runtime.cache import content_key

Table = dict[str, list[str]]
"""Frames as JSON holds them. A role is its number, tag and description: `2|GOL|entity given to`."""

_NOT_IN_PROPBANK = "-00"  # The guidelines' sense for a predicate that has no frame.


class Role(NamedTuple):
    """A numbered role's PropBank function tag, such as `GOL`, and its description.

    Both are empty for a role that is known only from graphs.
    """

    tag: str = ""
    description: str = ""


@dataclass(frozen=True, repr=False)
class Frames:
    """An immutable set of frames, each with its numbered roles. `Frames()` is empty.

    Make one with `Frames.of` or `Frames.from_table`. Its `repr` is a hash of its content.
    """

    # A frame's roles are decoded only when they are asked for, so that a model loads quickly.
    _table: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def of(cls, frames: Mapping[str, Mapping[str, Role]]) -> "Frames":
        """Returns the frames in a mapping such as `{"rain-01": {":ARG1": Role("PPT", "rain")}}`."""
        return cls.from_table(
            {
                frame: ["|".join((role.removeprefix(":ARG"), *roles[role])) for role in roles]
                for frame, roles in frames.items()
            }
        )

    @classmethod
    def from_table(cls, table: Table) -> "Frames":
        """Rebuilds frames from the result of `to_table`."""
        return cls({frame: tuple(sorted(table[frame])) for frame in sorted(table)})

    def to_table(self) -> Table:
        """Returns the frames in a compact form that JSON can hold."""
        return {frame: list(roles) for frame, roles in self._table.items()}

    def __contains__(self, frame: object) -> bool:
        return frame in self._table

    def __iter__(self) -> Iterator[str]:
        return iter(self._table)

    def __len__(self) -> int:
        return len(self._table)

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        return f"Frames({self._key})"

    def roles(self, frame: str) -> Mapping[str, Role]:
        """Returns a frame's numbered roles by name, such as `:ARG2`. An unknown frame has none."""
        rows = (row.split("|", 2) for row in self._table.get(frame, ()))
        numbered = sorted((int(number), Role(tag, text)) for number, tag, text in rows)
        return {f":ARG{number}": role for number, role in numbered}

    def with_graphs(self, graphs: Iterable[Graph]) -> "Frames":
        """Returns these frames, and any other frames and numbered roles that the graphs use."""
        frames = {frame: dict(self.roles(frame)) for frame in self}
        for graph in graphs:
            for frame, used in _frames_in(graph):
                frames[frame] = dict.fromkeys(used, Role()) | frames.get(frame, {})
        return Frames.of(frames)

    def unknown_in(self, graph: Graph) -> list[str]:
        """Returns a message for each frame, numbered role or other role that does not exist.

        The sense `-00`, which AMR gives to a predicate that PropBank lacks, is always accepted.
        """
        messages = []
        for frame, used in _frames_in(graph):
            if frame.endswith(_NOT_IN_PROPBANK):
                continue
            if frame in self:
                roles = self.roles(frame)
                has = f"it has {', '.join(roles) or 'no numbered roles'}"
                messages += [f"the frame {frame} has no {x}; {has}" for x in used if x not in roles]
            else:
                messages.append(f"the frame {frame} is unknown")
        written = (role for branches in graph.branches() for role, _ in branches)
        messages += [f"AMR has no role {role}" for role in written if not is_known_role(role)]
        return list(dict.fromkeys(messages))

    @functools.cached_property
    def _key(self) -> str:
        return content_key(self._table)


def _frames_in(graph: Graph) -> Iterator[tuple[str, list[str]]]:
    """Yields each concept of a graph that has a sense, with the numbered roles that it is given."""
    used: list[list[str]] = [[] for _ in graph.nodes]
    for edge in graph.edges:
        if edge.role in NUMBERED_ROLES:
            used[edge.parent].append(edge.role)
    return ((x, used[node]) for node, x in enumerate(graph.nodes) if not graph.is_thing(node))
