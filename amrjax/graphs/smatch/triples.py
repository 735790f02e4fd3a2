"""Turns a graph into the triples that Smatch counts."""

from typing import NamedTuple

from amrjax.graphs.graph import Graph

INSTANCE, _TOP = "instance", "top"


class Attribute(NamedTuple):
    """A triple about one variable: its concept, a constant under it, or that it is the root."""

    variable: int
    role: str
    value: str


class Relation(NamedTuple):
    """A triple between two variables."""

    parent: int
    role: str
    child: int


class Triples(NamedTuple):
    """The triples of a graph. A triple may occur twice once roles have lost their labels."""

    attributes: tuple[Attribute, ...]
    relations: tuple[Relation, ...]

    @property
    def size(self) -> int:
        """The number of triples."""
        return len(self.attributes) + len(self.relations)


def all_triples(graph: Graph) -> Triples:
    """Returns a graph's triples in lower case. `:mod` counts as the inverse of `:domain`."""
    labels = [label.lower() for label in graph.nodes]
    variables = (node for node in range(len(labels)) if node not in graph.literals)
    attributes = [Attribute(0, _TOP, ""), *(Attribute(x, INSTANCE, labels[x]) for x in variables)]
    relations = []
    for parent, role, child, _ in graph.edges:
        if child in graph.literals:
            attributes.append(Attribute(parent, role.lower(), labels[child]))
        elif role.lower() == ":mod":
            relations.append(Relation(child, ":domain", parent))
        else:
            relations.append(Relation(parent, role.lower(), child))
    return Triples(tuple(dict.fromkeys(attributes)), tuple(dict.fromkeys(relations)))
