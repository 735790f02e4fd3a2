"""Reads the one-line AMR of Song et al.'s release: `want :arg0 ( boy ) :arg1 ( go :arg0 boy )`.

With no variables, a repeated concept cannot be told from a re-entrancy, so each is a new node.
As in the authors' reader, a concept with no role before it gets the role `:value`, and a role with
nothing after it gets the concept `num_unk`.
"""

import functools
import re
from collections import deque
from collections.abc import Iterable, Iterator

from amrjax.formats.amr import make_edge, unquote
from amrjax.formats.entries import Entry, parse_each
from amrjax.formats.limits import check_size
from amrjax.formats.lines import Line
from amrjax.graphs.example import Example
from amrjax.graphs.graph import Edge, Graph
from amrjax.runtime.errors import InputError, RecordError

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"(?![^ \t])|[^ \t]+')
_MOST_CONCEPTS_WITHOUT_A_ROLE = 5  # An anonymised date has a year, a month, a day and a weekday.
_ROLE = re.compile(r":[^\W\d]")


def parse_variable_free(
    lines: Iterable[Line], path: str, *, bulk: bool = False
) -> Iterator[Entry | InputError]:
    """Parses one variable-free AMR a line, and yields an example or an error for each.

    An empty line gives an empty graph, which stands for an empty sentence.
    """
    return parse_each(functools.partial(_entry, path), ((x.number, x) for x in lines), path, bulk)


def _entry(path: str, line: Line, position: int) -> Entry:
    if line.fault:
        raise RecordError(line.fault)
    tokens = _TOKEN.findall(line.text)
    if len(tokens) > _MOST_CONCEPTS_WITHOUT_A_ROLE and not any(map(_ROLE.match, tokens)):
        raise RecordError("this looks like a sentence, since it has no role such as :arg0")
    return Entry(path, line.number, Example(str(position), _graph(tokens)))


def _graph(tokens: list[str]) -> Graph:
    """Parses the tokens of one line into a tree."""
    if tokens[:1] == ["#"] or "/" in tokens[1:3]:
        raise RecordError("this is PENMAN, not variable-free AMR, which has no comments and no '/'")
    if tokens[:1] == ["("] and tokens[-1] == ")":
        tokens = tokens[1:-1] or tokens
    if not tokens:
        return Graph((), ())
    rest = deque(tokens)
    nodes, above = [_concept(rest.popleft())], [0]
    edges: list[Edge] = []
    while rest:
        if rest[0] == ")" and len(above) > 1:
            above.pop()
            rest.popleft()
            continue
        if rest[0] in ("(", ")"):
            raise RecordError(f"unexpected {rest[0]!r}: a role should stand here")
        role = rest.popleft() if _ROLE.match(rest[0]) else ":value"
        edges.append(make_edge(above[-1], role, len(nodes), is_constant=False))
        if not rest or rest[0] == ")":
            rest.appendleft("num_unk")
        elif rest[0] == "(":
            above.append(len(nodes))
            rest.popleft()
        nodes.append(_concept(rest.popleft() if rest else ""))
    if len(above) > 1:
        raise RecordError(f"the graph lacks {len(above) - 1} closing ')'")
    return check_size(Graph(tuple(nodes), tuple(edges)))


def _concept(token: str) -> str:
    """Returns a token as a concept, and raises `RecordError` if it is a role or a bracket."""
    if token in ("", "(", ")") or _ROLE.match(token):
        raise RecordError(
            f"a concept should stand before {repr(token[:40]) if token else 'the end'}"
        )
    return unquote(token)
