"""The reader and the file suffix of each kind of graph."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from amrjax.errors import InputError
from amrjax.graphs.conll import parse_conll
from amrjax.graphs.lines import Line
from amrjax.graphs.reading import Entry, parse_penman
from amrjax.graphs.variable_free import parse_variable_free
from amrjax.settings import GraphKind


class Format(NamedTuple):
    suffix: str
    description: str


FORMATS = {
    "amr": Format("amr", "AMR graphs in PENMAN"),
    "variable_free": Format("amr", "variable-free AMR graphs, one a line"),
    "dep": Format("dep.conllu", "dependency trees in CoNLL-U"),
    "srl": Format("srl.conllu", "semantic roles in the Universal Propositions layout"),
}


def parse_graphs(
    lines: Iterable[Line], path: str, kind: GraphKind, *, aligned: bool = False, bulk: bool = False
) -> Iterator[Entry | InputError]:
    if kind == "dep" or kind == "srl":
        return parse_conll(lines, path, kind, bulk=bulk)
    if kind == "variable_free":
        return parse_variable_free(lines, path, bulk=bulk)
    return parse_penman(lines, path, aligned=aligned, bulk=bulk)


def kind_by_name(path: str) -> GraphKind:
    name = path.lower().removesuffix(".gz")
    return "srl" if name.endswith(".srl.conllu") else "dep" if name.endswith(".conllu") else "amr"
