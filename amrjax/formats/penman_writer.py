"""Writes an AMR as PENMAN text, with new variable names."""

import re

import penman
from penman.tree import Branch, Node

from amrjax.graphs.graph import Graph
from amrjax.graphs.joining import new_variable

# PENMAN's own punctuation, and what the reader takes for a comment, a marker or a wrong quote.
_NEEDS_QUOTES = re.compile(r"""^$|^[#“‘]|[\s"()/:~\u200b\u2060\ufeff]""")


def to_tree(graph: Graph) -> penman.Tree:
    """Returns an AMR as a tree, in which each node is defined where it is first mentioned.

    A label is quoted if the graph says so, or if it could not be read back without quotes.
    """
    return _tree_and_variables(graph)[0]


def variable_names(graph: Graph) -> dict[int, str]:
    """Returns the variable that `to_tree` gives each concept, in written order."""
    return _tree_and_variables(graph)[1]


def to_penman(graph: Graph) -> str:
    """Returns an AMR as one line of PENMAN."""
    return penman.format(to_tree(graph), indent=None)


def _tree_and_variables(graph: Graph) -> tuple[penman.Tree, dict[int, str]]:
    branches, variables = graph.branches(), dict[int, str]()
    taken = {graph.nodes[node] for node in graph.literals - graph.quoted}

    def new_node(node: int) -> Node:
        variables[node] = new_variable(graph.nodes[node], taken)
        concept: Branch = ("/", _written(graph.nodes[node]))
        return variables[node], [concept, *((role, value(x)) for role, x in branches[node])]

    def value(node: int) -> Node | str:
        if node in graph.literals:
            return _written(graph.nodes[node], node in graph.quoted)
        return variables.get(node) or new_node(node)

    return penman.Tree(new_node(0)), variables


def _written(label: str, is_quoted: bool = False) -> str:
    if is_quoted or _NEEDS_QUOTES.search(label):
        return '"' + re.sub(r'["\\]', r"\\\g<0>", label) + '"'
    return label
