"""The reader and the file suffix of each kind of graph."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from amrjax.config.data import BY_SUFFIX, FileLayout, GraphKind
from amrjax.formats.conll import parse_conll
from amrjax.formats.entries import Entry
from amrjax.formats.lines import Line, read_lines
from amrjax.formats.penman_file import Annotate, parse_penman, read_penman
from amrjax.formats.variable_free import parse_variable_free
from amrjax.runtime.errors import InputError


class Format(NamedTuple):
    """A graph format's file suffix, and its description for messages."""

    suffix: str
    description: str


FORMATS = {
    "amr": Format("amr", "AMR graphs in PENMAN"),
    "variable_free": Format("amr", "variable-free AMR graphs, one a line"),
    "dep": Format("dep.conllu", "dependency trees in CoNLL-U"),
    "srl": Format("srl.conllu", "semantic roles in the Universal Propositions layout"),
}


def read_graphs(
    path: str,
    kind: GraphKind,
    layout: FileLayout = BY_SUFFIX,
    *,
    annotate: Annotate | None = None,
    bulk: bool = False,
) -> Iterator[Entry | InputError]:
    """Reads a file of graphs in the format `kind`, and yields an example or an error for each.

    `layout` and `annotate` apply only to AMR, as in `read_penman`. With `bulk`, a long file is
    parsed on all cores; see `parse_each`.
    """
    if kind == "amr":
        return read_penman(path, layout, annotate=annotate, bulk=bulk)
    return parse_graphs(read_lines(path), path, kind, bulk=bulk)


def parse_graphs(
    lines: Iterable[Line], path: str, kind: GraphKind, *, bulk: bool = False
) -> Iterator[Entry | InputError]:
    """Parses lines in the graph format `kind`, and yields an example or an error for each graph."""
    if kind == "dep" or kind == "srl":
        return parse_conll(lines, path, kind, bulk=bulk)
    if kind == "variable_free":
        return parse_variable_free(lines, path, bulk=bulk)
    return parse_penman(lines, path, bulk=bulk)


def kind_from_suffix(path: str) -> GraphKind:
    """Returns the kind of graph that a file's name suggests, which by default is AMR."""
    name = path.lower().removesuffix(".gz")
    return "srl" if name.endswith(".srl.conllu") else "dep" if name.endswith(".conllu") else "amr"
