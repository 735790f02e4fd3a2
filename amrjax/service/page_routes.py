"""The page at `/`, and the endpoints that only it calls. They run no model."""

from importlib import resources
from typing import Annotated, Any, Literal

import penman
import pydantic
from fastapi import APIRouter, HTTPException, Response
from penman.models.amr import model as amr_model

from amrjax import api, edits
from amrjax.formats.entries import Entry, raise_first_error
from amrjax.formats.figures import read_figures
from amrjax.formats.inputs import ListInputs
from amrjax.graphs.drawing import svg
from amrjax.graphs.grammar import Tags, Tense, format_grammar
from amrjax.service.requests import Body, Input

router = APIRouter(include_in_schema=False)
_PAGE, _DRAWING = resources.files("amrjax.service") / "page", resources.files(svg.__package__)
_FILES = {
    "index.html": (_PAGE, "text/html"),
    "page.css": (_PAGE, "text/css"),
    "page.js": (_PAGE, "text/javascript"),
    "figure.css": (_DRAWING, "text/css"),
    "figure.js": (_DRAWING, "text/javascript"),
}
_POLICY = "default-src 'self'; img-src data:; frame-ancestors 'none'"


class DrawRequest(Body):
    """A graph, perhaps with an edit of one variable, or with its sentence, spans and grammar."""

    graph: Input
    variable: str | None = None
    edit: Literal["negate"] | Tense = "negate"
    grammar: dict[str, Tags] = pydantic.Field(default_factory=dict)
    sentence: Input = ""
    spans: dict[str, tuple[int, int]] = pydantic.Field(default_factory=dict)


class CompareRequest(Body):
    """Two graphs."""

    graphs: Annotated[list[Input], pydantic.Field(min_length=2, max_length=2)]


@router.get("/")
def index() -> Response:
    """Returns the page."""
    return file("index.html")


@router.get("/page/{name}")
def file(name: str) -> Response:
    """Returns one of the page's files."""
    if name not in _FILES:
        raise HTTPException(404)
    folder, kind = _FILES[name]
    return Response((folder / name).read_bytes(), 200, {"Content-Security-Policy": _POLICY}, kind)


@router.post("/page/draw")
def draw(body: DrawRequest) -> dict[str, str]:
    """Returns a graph as a figure in HTML, as SVG, and as indented PENMAN."""
    (entry,) = raise_first_error(ListInputs([body.graph], "graph").graphs("amr").items)
    assert entry.amr
    tree = entry.amr.tree
    tree.metadata = {"grammar": line} if (line := _grammar_line(entry, body)) else {}
    if variable := body.variable:
        graph, edit = penman.interpret(tree, amr_model), body.edit
        edited = (
            edits.negate(graph, variable)
            if edit == "negate"
            else edits.set_tense(graph, edit, variable)
        )
        tree = penman.configure(edited, model=amr_model)
    (figure,) = read_figures(ListInputs([text := penman.format(tree, indent=4)], "graph"))
    figure = figure._replace(sentence=body.sentence, spans=body.spans)
    html, picture = svg.to_text(figure.html(), "html"), svg.to_text(figure.picture())
    return {"html": html, "svg": picture, "penman": text}


def _grammar_line(entry: Entry, body: DrawRequest) -> str:
    assert entry.amr and entry.example.graph
    written = {name: entry.example.graph.tags(node) for name, node in entry.amr.variables.items()}
    return format_grammar(written | body.grammar)


@router.post("/page/compare")
def compare(body: CompareRequest) -> dict[str, Any]:
    """Returns the Smatch of two graphs, and their differences."""
    return api.smatch(*body.graphs).to_dict()
