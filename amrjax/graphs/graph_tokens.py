"""Turns an AMR into the tokens that a parser writes, and those tokens back into the same AMR.

`(w / want-01 :ARG0 (b / boy) :ARG1 (g / go-02 :polarity - :ARG0 b))` becomes

    want -01 :ARG0 boy ) :ARG1 go -02 <not> :ARG0 <again> boy

A role is followed by a concept, which stays open until its `)`, or by a constant or a re-entrancy.
The brackets at the very end are left out. A negation directly follows its concept, wherever the
corpus has it: a parser that must write it after a long clause tends to lose or misplace it.

An anchored parser's re-entrancies tell namesakes apart by what is written under them. A named node
is `<again> Amara`, and a second `person` who teaches is `<again> teach -01 <above>`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from amrjax.graphs.graph import Edge, Graph

CLOSE = ")"
BARE, QUOTED = "<bare>", "<quoted>"
"""Each stands between a role and the text of a constant."""
AGAIN, NEXT = "<again>", "<next>"
"""`<again>` and a concept refer to the first node with that concept. Each `<next>` skips one."""
NEGATION, NAME = "<not>", "<name>"
"""These are short for `:polarity -`, and for `:name (n / name :op1 "A" :op2 "B")` before `A B`."""
MARKERS = (CLOSE, BARE, QUOTED, AGAIN, NEXT, NEGATION, NAME)
ABOVE = "<above>"
"""After a re-entrancy, it refers to the node under which that one was written."""
SENSES = tuple(f"-{number:02}" for number in range(100))

_FRAME = re.compile(r"(.+)(-[0-9]{2})", re.DOTALL)


class Token(NamedTuple):
    """A symbol, which is a marker, a sense or a role, or else the text of a label."""

    text: str
    is_symbol: bool = True


def to_tokens(graph: Graph, anchored: bool = False) -> list[Token]:
    """Returns the tokens of an AMR, in depth-first order from its root."""
    tokens = list(_Writer(graph, anchored).node(0))
    while tokens[-1] == Token(CLOSE):
        tokens.pop()
    return tokens


def from_tokens(tokens: Iterable[Token], anchored: bool = False) -> Graph:
    """Returns the AMR that well-formed tokens describe. It is the inverse of `to_tokens`."""
    reader = _Reader(list(tokens)[::-1])
    open_nodes = [reader.add(reader.concept())]
    while reader.rest:
        symbol, above = reader.rest.pop().text, open_nodes[-1]
        if symbol == CLOSE:
            open_nodes.pop()
        elif symbol == NEGATION:
            reader.constant(above, ":polarity", "-", is_quoted=False)
        elif symbol == NAME:
            if anchored:
                reader.concepts.setdefault((reader.rest[-1],), []).append(above)
            reader.link(above, ":name", name := reader.add("name"))
            for number, word in enumerate(reader.rest.pop().text.split(), 1):
                reader.constant(name, f":op{number}", word, is_quoted=True)
        elif (is_quoted := reader.skip(QUOTED)) or reader.skip(BARE):
            reader.constant(above, symbol, reader.rest.pop().text, is_quoted)
        elif reader.skip(AGAIN):
            reader.link(above, symbol, reader.earlier_node())
        else:
            open_nodes.append(reader.add(reader.concept()))
            reader.link(above, symbol, open_nodes[-1])
            reader.parents[open_nodes[-1]] = above
    literals = frozenset(reader.constants.values())
    return Graph((*reader.nodes,), (*reader.edges.values(),), literals, frozenset(reader.quoted))


def concept_tokens(label: str) -> list[Token]:
    """Returns a concept's text, and then its sense if it has one."""
    frame = _FRAME.fullmatch(label)
    return [Token(frame[1], False), Token(frame[2])] if frame else [Token(label, False)]


class _Writer:
    """Writes each node in full where it is first mentioned."""

    def __init__(self, graph: Graph, anchored: bool) -> None:
        self._graph, self._branches, self._anchored = graph, graph.branches(), anchored
        self._by_name: dict[int, list[Token]] = {}
        self._mentions = Counter(node for branches in self._branches for _, node in branches)
        self._mentions[0] += 1
        self._namesakes_before: dict[int, int] = {}
        self._written, self._children = Counter[str](), defaultdict[int, list[int]](list)

    def node(self, node: int) -> Iterator[Token]:
        """Yields the tokens of a new concept and of everything below it."""
        # Forward references can make the walk deeper than Python's stack.
        pending: list[tuple[int, str, int] | None] = []
        yield from self._open(node, pending)
        while pending:
            if (branch := pending.pop()) is None:
                yield Token(CLOSE)
            elif tokens := self._leaf(*branch):
                yield from tokens
            else:
                yield from [Token(branch[1]), *self._open(branch[2], pending)]
                self._children[branch[0]].append(branch[2])

    def _open(self, node: int, pending: list[tuple[int, str, int] | None]) -> list[Token]:
        label = self._graph.nodes[node]
        self._namesakes_before[node] = self._written[label]
        self._written[label] += 1
        negation_first = sorted(self._branches[node], key=lambda x: not self._is_negation(*x))
        pending += [None, *((node, *branch) for branch in reversed(negation_first))]
        return concept_tokens(label)

    def _is_negation(self, role: str, node: int) -> bool:
        is_bare = node in self._graph.literals and node not in self._graph.quoted
        return is_bare and (role, self._graph.nodes[node]) == (":polarity", "-")

    def _leaf(self, above: int, role: str, node: int) -> list[Token]:
        """Returns the tokens of a branch that opens no concept, or else nothing."""
        graph, label = self._graph, self._graph.nodes[node]
        if self._is_negation(role, node):
            return [Token(NEGATION)]
        if node in graph.literals:
            kind = QUOTED if node in graph.quoted else BARE
            return [Token(role), Token(kind), Token(label, False)]
        if node in self._namesakes_before:
            return [Token(role), Token(AGAIN), *self._reference(node)]
        if (role, label) == (":name", "name") and (words := self._plain_name(node)):
            name = Token(" ".join(words), False)
            if self._anchored:
                self._by_name[above] = [name, *[Token(NEXT)] * self._written[name.text]]
                self._written[name.text] += 1
            return [Token(NAME), name]
        return []

    def _reference(self, node: int) -> list[Token]:
        """Returns the tokens that single out a node that has been written."""
        labels = self._graph.nodes
        if node in self._by_name:
            return self._by_name[node]
        if self._anchored and self._written[labels[node]] > 1:
            for child in (x for x in self._children[node] if self._written[labels[x]] == 1):
                return [*concept_tokens(labels[child]), Token(ABOVE)]
        return [*concept_tokens(labels[node]), *[Token(NEXT)] * self._namesakes_before[node]]

    def _plain_name(self, node: int) -> list[str]:
        """Returns the words of a name that `<name>` can stand for, or else nothing."""
        graph, branches = self._graph, self._branches[node]
        words = [graph.nodes[part] for _, part in branches]
        is_plain = self._mentions[node] == 1 and all(
            role == f":op{number}" and part in graph.quoted
            for number, (role, part) in enumerate(branches, 1)
        )
        return words if is_plain and " ".join(words).split() == words else []


@dataclass
class _Reader:
    """The graph so far, and the tokens that are left, last first. A repeated triple counts once."""

    rest: list[Token]
    nodes: list[str] = field(default_factory=list)
    edges: dict[tuple[int, str, int], Edge] = field(default_factory=dict)
    constants: dict[tuple[int, str, str], int] = field(default_factory=dict)
    quoted: set[int] = field(default_factory=set)
    concepts: dict[tuple[Token, ...], list[int]] = field(default_factory=dict)
    parents: dict[int, int] = field(default_factory=dict)

    def skip(self, marker: str) -> bool:
        """Takes the next token if it is this marker, and returns whether it was."""
        return self.rest[-1:] == [Token(marker)] and bool(self.rest.pop())

    def concept(self) -> str:
        """Reads a new concept, and records it for later re-entrancies."""
        tokens = self._label()
        self.concepts.setdefault(tokens, []).append(len(self.nodes))
        return "".join(token.text for token in tokens)

    def earlier_node(self) -> int:
        """Reads a re-entrancy, and returns the node that it refers to."""
        namesakes, skipped = self.concepts[self._label()], 0
        while self.skip(NEXT):
            skipped += 1
        node = namesakes[skipped]
        return self.parents.get(node, node) if self.skip(ABOVE) else node

    def add(self, label: str) -> int:
        """Adds a node, and returns its index."""
        self.nodes.append(label)
        return len(self.nodes) - 1

    def constant(self, above: int, role: str, text: str, is_quoted: bool) -> None:
        """Adds a constant with its edge."""
        if (above, role, text) not in self.constants:
            node = self.constants[above, role, text] = self.add(text)
            self.edges[above, role, node] = Edge(above, role, node)
            self.quoted |= {node} if is_quoted else set()

    def link(self, above: int, role: str, below: int) -> None:
        """Adds an edge between two concepts."""
        edge = Edge.as_written(above, role, below)
        self.edges.setdefault(edge[:3], edge)

    def _label(self) -> tuple[Token, ...]:
        text = self.rest.pop()
        has_sense = self.rest and self.rest[-1].is_symbol and self.rest[-1].text in SENSES
        return (text, self.rest.pop()) if has_sense else (text,)
