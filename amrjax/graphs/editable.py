"""A mutable copy of a `penman.Graph`, on which the edits work."""

import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

import penman
from penman.layout import LayoutMarker
from penman.models.amr import model as amr_model
from penman.tree import Node

from amrjax.graphs.grammar import Tags, format_grammar, grammar_items, is_grammar_key
from amrjax.graphs.graph import OPERAND, SENSE, Edge, Graph
from amrjax.runtime.errors import AmrjaxError


@dataclass(eq=False)
class Branch:
    """A role as it is written under the variable `above`, and its variable or constant."""

    above: str
    role: str
    value: str

    @property
    def is_inverted(self) -> bool:
        """Whether the role is written from child to parent, with `-of`."""
        return amr_model.is_role_inverted(self.role)

    @property
    def triple(self) -> tuple[str, str, str]:
        """The branch as (parent, role, child), without any `-of`."""
        if self.is_inverted:
            return self.value, amr_model.invert_role(self.role), self.above
        return self.above, self.role, self.value


class EditableGraph:
    """A graph as it is written: each variable's concept, and the branches under it.

    Attributes:
        top: The root's variable.
        concepts: Each variable's concept, in written order.
        branches: The branches under each variable, in written order.
        grammar: The features that `::grammar` gives some variables.
    """

    def __init__(self, graph: penman.Graph) -> None:
        if not isinstance(graph, penman.Graph):
            raise TypeError(f"an edit takes a penman.Graph, not a {type(graph).__name__}")
        # Word alignments are left behind, because they describe the sentence before the edit.
        layout = {
            triple: [x for x in markers if isinstance(x, LayoutMarker)]
            for triple, markers in graph.epidata.items()
        }
        if not graph.triples or any(None in triple for triple in graph.triples):
            raise AmrjaxError("the graph is empty, or has a node or a role with nothing in it")
        try:
            tree = penman.configure(penman.Graph(graph.triples, graph.top, layout), model=amr_model)
        except penman.PenmanError as error:
            raise AmrjaxError(f"the graph cannot be written as PENMAN: {error}") from None
        self.top, self._id = tree.node[0], graph.metadata.get("id")
        self.grammar: dict[str, Tags] = {}
        lines = (line for key, line in graph.metadata.items() if is_grammar_key(key))
        for variable, features in grammar_items(" ".join(lines)):
            self.grammar[variable] = (*self.grammar.get(variable, ()), *features)
        self.concepts: dict[str, str] = {}
        self.branches: dict[str, list[Branch]] = {}
        for variable, written in tree.nodes():
            values = [(role, x[0] if isinstance(x, tuple) else str(x)) for role, x in written]
            self.concepts[variable] = dict(values).get("/", "")
            self.branches[variable] = [Branch(variable, *x) for x in values if x[0] != "/"]

    def to_graph(self) -> penman.Graph:
        """Returns what the root reaches, as a new graph. It keeps only `id` and `grammar`."""
        seen = set()

        def node(variable: str) -> Node:
            seen.add(variable)
            below = ((x.role, value(x.value)) for x in self.branches[variable])
            return variable, [("/", self.concepts[variable]), *below]

        def value(x: str) -> Node | str:
            return node(x) if x in self.concepts and x not in seen else x

        root, metadata = node(self.top), {} if self._id is None else {"id": self._id}
        if grammar := format_grammar({x: own for x, own in self.grammar.items() if x in seen}):
            metadata["grammar"] = grammar
        return penman.interpret(penman.Tree(root, metadata), amr_model)

    def indexed(self) -> Graph:
        """Returns the concepts and the edges between them, with `:mode` as the only constants."""
        index = {variable: n for n, variable in enumerate(self.concepts)}
        nodes, edges = [*self.concepts.values()], []
        for x in self.all_branches():
            if x.value in index:
                edges.append(Edge.as_written(index[x.above], x.role, index[x.value]))
            elif x.role == ":mode":
                edges.append(Edge(index[x.above], x.role, len(nodes)))
                nodes.append(x.value)
        graph = Graph((*nodes,), (*edges,), frozenset(range(len(index), len(nodes))))
        return graph.with_grammar({index[x]: own for x, own in self.grammar.items() if x in index})

    def all_branches(self) -> Iterator[Branch]:
        """Yields the branches under every variable."""
        return itertools.chain.from_iterable(self.branches.values())

    def value(self, variable: str, role: str) -> str | None:
        """Returns the first variable or constant that is written with this role, if any is."""
        return next((x.value for x in self.branches[variable] if x.role == role), None)

    def is_frame(self, variable: str) -> bool:
        """Returns whether a variable's concept has a sense number, as `sell-01` has."""
        return bool(SENSE.search(self.concepts[variable]))

    def name(self, variable: str) -> str | None:
        """Returns the words of a variable's `:name`, without quotation marks, if it has one."""
        branches = self.branches.get(self.value(variable, ":name") or "", [])
        parts = [(int(n[1]), x.value) for x in branches if (n := OPERAND.fullmatch(x.role))]
        return " ".join(unquoted(part) for _, part in sorted(parts)) or None

    def labels(self, value: str) -> set[str]:
        """Returns the words by which a user may refer to a variable or a constant."""
        if value not in self.concepts:
            return {unquoted(value)}
        concept = self.concepts[value]
        return {concept, SENSE.sub("", concept), self.name(value) or concept}

    def below(self, variable: str) -> list[str]:
        """Returns a variable and all those that are written under it, nearest first."""
        found = [variable]
        for above in found:
            values = dict.fromkeys(x.value for x in self.branches[above])
            found += [x for x in values if x in self.concepts and x not in found]
        return found


def unquoted(constant: str) -> str:
    """Returns a constant's text, without its quotation marks and their escapes."""
    return re.sub(r"\\(.)", r"\1", constant[1:-1]) if constant.startswith('"') else constant


def quoted(text: str) -> str:
    """Returns text as a PENMAN string."""
    return json.dumps(text, ensure_ascii=False)
