"""Writes the pictures of a file of graphs."""

from pathlib import Path

from amrjax.formats.figures import read_figures
from amrjax.formats.inputs import FileInputs
from amrjax.graphs.drawing import svg
from amrjax.graphs.drawing.figure import to_page
from amrjax.runtime.errors import InputError
from amrjax.runtime.files import write_atomically


def draw_file(graphs: FileInputs, output: Path) -> int:
    """Writes one HTML or SVG file with all the graphs, and returns their number."""
    if (suffix := output.suffix.lower()) not in (".html", ".htm", ".svg"):
        raise InputError(str(output), None, "the output's name must end in .html or .svg")
    if not (figures := list(read_figures(graphs))):
        raise InputError(graphs.path, None, "there is no graph in it")
    if suffix == ".svg":
        text: str = svg.to_text(svg.stacked([figure.picture() for figure in figures]))
    else:
        text = to_page(figures)
    output.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(output, text.encode())
    return len(figures)
