"""Reads what a picture needs from a PENMAN record: the graph, its sentence and its `::spans`."""

import re
from collections.abc import Iterator

import penman

from amrjax.formats.entries import Entry, raise_first_error
from amrjax.formats.inputs import Inputs, ListInputs
from amrjax.graphs.drawing import svg
from amrjax.graphs.drawing.figure import Figure
from amrjax.runtime.errors import InputError

_SPAN = re.compile(r"(\S+)=([0-9]{1,9})-([0-9]{1,9})")


def read_figures(inputs: Inputs) -> Iterator[Figure]:
    """Yields a figure for each AMR, and raises `InputError` at a malformed one."""
    return map(_figure, raise_first_error(inputs.graphs("amr").items))


def picture_of(graph: str | penman.Graph) -> svg.Picture:
    """Returns the SVG of one graph from a Python program."""
    (figure,) = read_figures(ListInputs([graph], "graph"))
    return svg.to_text(figure.picture())


def _figure(entry: Entry) -> Figure:
    assert entry.amr and entry.record
    spans = {}
    if field := entry.record.get("spans"):
        for item in field.value.split():
            if not (match := _SPAN.fullmatch(item)):
                cause = f"{item[:40]!r} in ::spans is not like s=11-15"
                raise InputError(entry.path, field.line, cause)
            spans[match[1]] = int(match[2]), int(match[3])
    notes = filter(None, map(entry.record.get, ("warning", "error")))
    variables = {node: name for name, node in entry.amr.variables.items()}
    sentence, warning = entry.example.target or "", "; ".join(x.value for x in notes)
    return Figure(entry.example.id, entry.amr.graph, variables, sentence, spans, warning)
