"""Reads one AMR from PENMAN text: `penman` parses it, and this module builds a checked `Graph`."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import penman
from penman.tree import Node

from amrjax.formats.limits import check_size
from amrjax.formats.lines import Line
from amrjax.formats.other_formats import POINTERS
from amrjax.graphs.graph import Edge, Graph
from amrjax.runtime.errors import RecordError

# What penman only warns about is an error here, with a file and a line.
logging.getLogger("penman").setLevel(logging.ERROR)

_MARKER = re.compile(r"~(?:[a-z]\.?)?(\d+(?:,\d+)*)$")
_DASHES = frozenset("\u2010\u2013\u2014\u2212")  # Word processors put these for a lone hyphen.
_LOOKS_LIKE_VARIABLE = re.compile(r"[a-z]{1,2}\d+|[a-z]")
_POINTER = re.compile(r"^\( *<pointer:\d+>")
_UNICODE_SPACE = r"[\x1c-\x1f\x85\u00a0\u2000-\u200b\u2028\u2029\u202f\u205f\u2060\u3000\ufeff]"
_STRING_OR_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|(:?[^ \t()/:"]+)')
_SPACE_AFTER_COLON = re.compile(r"[ \t]:[ \t]+[A-Za-z][\w-]*[ \t]*$")
_ROLE_WITHOUT_COLON = re.compile(
    r"(?i)[^\w\s]?(?:[a-z][\w-]* *\(|(?:arg|op|snt)\d|"
    r"(?:polarity|quant|mod|mode|value|wiki) +[^\s:)])"
)
_ESCAPE = re.compile(r'\\(["\\])')


class Mention(NamedTuple):
    """One occurrence of a node in the PENMAN text. A re-entrant node has several.

    Word alignments refer to these occurrences.

    Attributes:
        address: The path to it from the root, with branches counted from 1.
        node: The node's index in the graph, or None for the value of `:wiki`.
        is_reference: Whether it refers to a variable that is defined elsewhere.
        role: The role that leads to it, as written.
        tokens: The tokens that an inline marker, such as `~e.3`, aligns with the node.
        role_tokens: The tokens that an inline marker aligns with the role.
    """

    address: tuple[int, ...]
    node: int | None
    is_reference: bool
    role: str
    tokens: tuple[int, ...]
    role_tokens: tuple[int, ...]


@dataclass
class Amr:
    """A parsed AMR: its graph, its written tree, and the node that each variable names."""

    graph: Graph
    tree: penman.Tree
    mentions: list[Mention]
    variables: dict[str, int]
    warnings: list[str] = field(default_factory=list)


def parse_amr(body: Sequence[Line]) -> Amr:
    """Parses the lines of one PENMAN graph, and raises `RecordError` if they are invalid."""
    if line := next((line for line in body if _POINTER.search(line.text)), None):
        raise RecordError(POINTERS, line.number)
    try:
        # As a list, because penman would also end a string's lines at U+2028 and the like.
        tree = next(penman.iterparse([_plain_spaces(line.text) for line in body]))
    except penman.DecodeError as error:
        line = body[min(max(error.lineno or 1, 1), len(body)) - 1]
        raise RecordError(_describe_error(error, line.text), line.number) from None
    return _AmrBuilder(tree).build()


def read_graph(text: str) -> Graph:
    """Returns the graph on one line of PENMAN, such as a parser writes."""
    return parse_amr([Line(1, text)]).graph


def split_marker(text: str) -> tuple[str, tuple[int, ...]]:
    """Splits off an inline alignment marker: `go~e.3,4` gives `go` and (3, 4)."""
    if "~" in text and (marker := _MARKER.search(text)):
        return text[: marker.start()], tuple(int(index[:9]) for index in marker[1].split(","))
    return text, ()


def make_edge(above: int, role: str, below: int, *, is_constant: bool) -> Edge:
    """Returns the edge for a PENMAN role, reversing the edge if the role is an inverse (`-of`).

    An edge to a constant is never reversed, so a constant is always a leaf.
    """
    return Edge(above, role, below) if is_constant else Edge.as_written(above, role, below)


def unquote(text: str) -> str:
    """Returns a quoted string without its quotes and escapes, and any other text unchanged."""
    quoted = len(text) > 1 and text[0] == text[-1] == '"'
    return _ESCAPE.sub(r"\1", text[1:-1]) if quoted else text


def _plain_spaces(text: str) -> str:
    """Replaces Unicode spaces between tokens with plain ones, and keeps those inside a value.

    Text that was copied from a web page often has no-break spaces.
    """

    def replace(match: re.Match[str]) -> str:
        if not (token := match[1]):
            return match[0]
        pattern = (
            _UNICODE_SPACE if token.startswith(":") else f"^{_UNICODE_SPACE}+|{_UNICODE_SPACE}+$"
        )
        return re.sub(pattern, lambda run: " " * len(run[0]), token)

    return _STRING_OR_TOKEN.sub(replace, text) if re.search(_UNICODE_SPACE, text) else text


def _describe_error(error: penman.DecodeError, text: str) -> str:
    """Returns a message that says what penman did not expect in a line, and how to fix it."""
    offset = error.offset or 0
    unexpected = text[offset:].split(" ")[0][:30]
    if re.search("[“”‘’]", text):
        hint = 'a string needs straight quotes (")'
    elif re.match(r"[\w-]+:", unexpected):
        hint = "a role starts with its colon, as in :op2"
    elif _SPACE_AFTER_COLON.search(f" {text[:offset][-100:]}"):
        hint = "a role has no space after its colon, as in :ARG0"
    elif "ROLE" in str(error.message) and _ROLE_WITHOUT_COLON.match(text, offset):
        hint = "a role starts with a colon, as in :ARG0"
    elif unexpected.startswith(("/", "~")):
        hint = f"a value with {unexpected[0]!r} in it needs quotes"
    elif "ROLE" in str(error.message):
        hint = "a role or ')' should stand here; a value of several words needs quotes or hyphens"
    else:
        hint = "a node is written (variable / concept :role value ...)"
    return f"unexpected {unexpected!r}: {hint}"


class _Branch(NamedTuple):
    """A role and its value in the PENMAN tree. `above` is the variable of the enclosing node."""

    address: tuple[int, ...]
    above: str | None
    role: str
    value: str | Node | None


def _branches(branch: _Branch) -> Iterator[_Branch]:
    """Yields a branch and all the branches below it, in written order."""
    pending = [branch]
    while pending:
        yield (branch := pending.pop())
        if isinstance(branch.value, tuple):
            variable, below = branch.value
            roles = [(role, value) for role, value in below if role != "/"]
            pending += [
                _Branch((*branch.address, place), variable, role, value)
                for place, (role, value) in reversed(list(enumerate(roles, 1)))
            ]


def _concept(value: str | Node | None) -> str | None:
    """Returns the concept in a `(variable / concept ...)` value, or None for any other value.

    The concept keeps any inline alignment marker, such as `~e.3`.
    """
    if not isinstance(value, tuple):
        return None
    variable, below = value
    if variable is None:
        raise RecordError("'()' is not a graph or a node; write (variable / concept)")
    if not below or below[0][0] != "/":
        return None
    if below[0][1] is None:
        raise RecordError(f"the variable {variable} has no concept after its '/'")
    return str(below[0][1])


class _AmrBuilder:
    """Builds an `Amr` from a tree. Nodes are numbered before edges, to allow forward references."""

    def __init__(self, tree: penman.Tree) -> None:
        self.tree = tree
        self.branches = list(_branches(_Branch((1,), None, "", tree.node)))
        self.concepts: dict[str, str] = {}
        self.variables: dict[str, int] = {}
        self.constants: dict[tuple[str | None, str, str], int] = {}
        self.quoted: set[int] = set()
        self.nodes: list[str] = []
        self.warnings: list[str] = []

    def build(self) -> Amr:
        """Returns the AMR, with each repeated triple counted once."""
        for branch in self.branches:
            self._declare(branch)
        targets = [self._add_node(branch) for branch in self.branches]
        edges: dict[tuple[int, str, int], Edge] = {}
        mentions = []
        for branch, (target, is_reference, tokens) in zip(self.branches, targets, strict=True):
            role, role_tokens = split_marker(branch.role)
            node = self.variables[target] if isinstance(target, str) else target
            mentions.append(Mention(branch.address, node, is_reference, role, tokens, role_tokens))
            if branch.above is not None and node is not None:
                above, is_constant = self.variables[branch.above], isinstance(target, int)
                edge = make_edge(above, role, node, is_constant=is_constant)
                edges.setdefault(edge[:3], edge)
        literals, quoted = frozenset(self.constants.values()), frozenset(self.quoted)
        graph = Graph(tuple(self.nodes), tuple(edges.values()), literals, quoted)
        return Amr(check_size(graph), self.tree, mentions, self.variables, self.warnings)

    def _declare(self, branch: _Branch) -> None:
        """Checks a branch, and records the concept of any variable that it defines."""
        if branch.role == ":":
            raise RecordError("a role has no name after its ':', or its ':' is doubled")
        if branch.value is None:
            hint = "; a value with ':' in it needs quotes" if branch.role[1:2].isdigit() else ""
            raise RecordError(f"the role {branch.role} has no value{hint}")
        if (concept := _concept(branch.value)) is not None:
            variable = branch.value[0]
            if variable in self.concepts:
                raise RecordError(
                    f"the variable {variable} is defined twice, as {self.concepts[variable]} "
                    f"and as {concept}; rename one, or refer to the first by its variable alone"
                )
            self.concepts[variable] = concept

    def _add_node(self, branch: _Branch) -> tuple[str | int | None, bool, tuple[int, ...]]:
        """Adds the branch's node to the graph if it is new.

        It returns the branch's target (a variable, a constant's node, or None under `:wiki`),
        whether that is a reference, and the tokens of its inline marker.
        """
        assert branch.value is not None
        if isinstance(branch.value, tuple):
            variable = branch.value[0]
            if variable not in self.concepts:
                raise RecordError(
                    f"({variable} ...) has no concept: PENMAN writes a node as (variable / concept)"
                )
            if (concept := _concept(branch.value)) is None:
                return variable, True, ()
            label, tokens = split_marker(concept)
            self.variables[variable] = len(self.nodes)
            self.nodes.append(unquote(label))
            return variable, False, tokens
        text, tokens = split_marker(branch.value)
        role = split_marker(branch.role)[0]
        if role == ":wiki":
            return None, False, ()
        if role == ":polarity" and text in _DASHES:
            text = "-"
        if text in self.concepts and text not in ("-", "+"):  # JAMR may name a variable `-`.
            return text, True, tokens
        if text.startswith(("“", "‘")):
            raise RecordError(f'{text} needs straight quotes (")')
        if _LOOKS_LIKE_VARIABLE.fullmatch(text):
            self.warnings.append(f"{text} is never defined as a variable, so it is a constant")
        key = (branch.above, role, unquote(text))
        if key not in self.constants:  # A repeated triple counts once.
            self.constants[key] = len(self.nodes)
            if unquote(text) != text:
                self.quoted.add(len(self.nodes))
            self.nodes.append(unquote(text))
        return self.constants[key], False, tokens
