"""Joins the graphs of several sentences under `multi-sentence`, and names their variables."""

import itertools
from collections.abc import Sequence

import penman
from penman.tree import Node


def new_variable(concept: str, taken: set[str]) -> str:
    """Returns a variable for a concept, which is its initial and any number that is needed."""
    initial = letter if "a" <= (letter := concept.lower()[:1]) <= "z" else "x"
    names = itertools.chain([initial], (f"{initial}{n}" for n in itertools.count(2)))
    taken.add(name := next(name for name in names if name not in taken))
    return name


def join_sentences(graphs: Sequence[str]) -> tuple[str, list[dict[str, str]]]:
    """Returns one line of PENMAN for all the graphs, and the new names of each one's variables."""
    trees = [penman.parse(graph) for graph in graphs]
    taken = set[str]()
    for tree in trees:  # A bare constant must not become a variable.
        atoms = {x for _, (role, x) in tree.walk() if role != "/" and isinstance(x, str)}
        taken |= atoms - {variable for variable, _ in tree.nodes()}
    top = new_variable("multi-sentence", taken)
    names = [{old: new_variable(old, taken) for old, _ in tree.nodes()} for tree in trees]
    parts = (_renamed(tree.node, own) for tree, own in zip(trees, names, strict=True))
    branches = [("/", "multi-sentence"), *((f":snt{n}", x) for n, x in enumerate(parts, 1))]
    return penman.format(penman.Tree((top, branches)), indent=None), names


def _renamed(node: Node, names: dict[str, str]) -> Node:
    def target(role: str, value: Node | str) -> Node | str:
        if isinstance(value, tuple):
            return _renamed(value, names)
        return value if role == "/" else names.get(value, value)

    return names[node[0]], [(role, target(role, value)) for role, value in node[1]]
