"""One sentence's graph with its variables, as it is before an edit and after it."""

import dataclasses
from collections.abc import Mapping

import penman
from penman.models.amr import model as amr_model

from amrjax.formats.entries import raise_first_error
from amrjax.formats.inputs import ListInputs
from amrjax.graphs.editable import EditableGraph
from amrjax.graphs.grammar import Tags, format_grammar
from amrjax.graphs.graph import Graph
from amrjax.graphs.joining import join_sentences

Branch = tuple[str, str]


@dataclasses.dataclass(frozen=True)
class Version:
    """A graph whose nodes can be followed through an edit by their variables.

    Attributes:
        graph: The graph, with its grammar.
        nodes: The node of each variable.
    """

    graph: Graph
    nodes: dict[str, int]

    @classmethod
    def of(cls, graph: penman.Graph) -> "Version":
        """Reads a graph, and raises `InputError` if it is malformed or too large."""
        (entry,) = raise_first_error(ListInputs([graph], "the edited graph").graphs("amr").items)
        assert entry.amr and entry.example.graph
        return cls(entry.example.graph, entry.amr.variables)

    def branches(self, variable: str) -> dict[Branch, int]:
        """Returns the node of each (role, variable or constant) under a variable."""
        names = {node: name for name, node in self.nodes.items()}
        edges = (x for x in self.graph.edges if x.parent == self.nodes[variable])
        return {
            (x.role, names.get(x.child, f'"{self.graph.nodes[x.child]}')): x.child for x in edges
        }


def with_grammar(parse: str, grammar: Mapping[str, Tags]) -> penman.Graph:
    """Returns a line of PENMAN as a graph that has `::grammar`."""
    graph = penman.decode(parse, model=amr_model)
    graph.metadata.update({"grammar": line} if (line := format_grammar(grammar)) else {})
    return graph


def join(parses: list[tuple[str, Mapping[str, Tags]]]) -> penman.Graph:
    """Returns the graph of a line, from the parse and the grammar of each of its sentences."""
    if len(parses) == 1:
        return with_grammar(*parses[0])
    text, names = join_sentences([parse for parse, _ in parses])
    pairs = zip(parses, names, strict=True)
    return with_grammar(text, {new[x]: tags for (_, own), new in pairs for x, tags in own.items()})


def split(graph: penman.Graph, count: int) -> list[Version] | None:
    """Returns the graph of each of a line's sentences, or None if an edit has merged them."""
    if count == 1:
        return [Version.of(graph)]
    copy = EditableGraph(graph)
    roots = {branch.role: branch.value for branch in copy.branches[copy.top]}
    if [*roots] != [f":snt{n + 1}" for n in range(count)] or roots.values() - copy.concepts.keys():
        return None
    versions = []
    for copy.top in roots.values():
        versions.append(Version.of(copy.to_graph()))
    return versions
