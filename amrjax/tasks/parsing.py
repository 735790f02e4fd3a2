"""Parsing: an English sentence goes in, and its AMR comes out."""

from amrjax.features.preprocessing import Preprocessor
from amrjax.formats.penman_writer import to_penman
from amrjax.graphs.example import Example
from amrjax.tasks.base import Task


class Parsing(Task):
    """The parsing task. Its outputs and references are graphs, each as one line of PENMAN."""

    command = "parse"
    description = "parses sentences into graphs"
    score = "smatch"

    @property
    def preprocessor(self) -> Preprocessor:
        return Preprocessor(sentence_is_source=True)

    def reference(self, example: Example) -> str:
        assert example.graph is not None
        return to_penman(example.graph)
