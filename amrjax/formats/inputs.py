"""A model's inputs, read in the same way from a file and from a Python list."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

import penman

from amrjax.config.data import BY_SUFFIX, FileLayout, GraphKind
from amrjax.formats.entries import Entry, raise_first_error
from amrjax.formats.kinds import parse_graphs, read_graphs
from amrjax.formats.lines import string_lines
from amrjax.formats.parallel import ParallelFile, parse_sentences, read_sentences
from amrjax.runtime.errors import InputError


class Inputs(Protocol):
    """The interface to a user's model inputs, which come from a file or from a Python list.

    The caller chooses whether to parse the inputs as sentences or as graphs.
    """

    def sentences(self) -> ParallelFile:
        """Reads each input as a sentence."""

    def graphs(self, kind: GraphKind) -> ParallelFile:
        """Reads each input as a graph in the format `kind`."""


@dataclass(frozen=True)
class FileInputs:
    """A model's inputs from a file, which holds either sentences or graphs."""

    path: str
    layout: FileLayout = BY_SUFFIX

    def sentences(self) -> ParallelFile:
        return read_sentences(self.path)

    def graphs(self, kind: GraphKind) -> ParallelFile:
        return ParallelFile(self.path, "graphs", read_graphs(self.path, kind, self.layout))


class ListInputs:
    """A model's inputs from a Python list of strings or `penman.Graph`s.

    An error message refers to an element of the list as `name[index]`.
    """

    def __init__(self, items: Iterable[str | penman.Graph], name: str) -> None:
        if isinstance(items, str | bytes | penman.Graph):
            raise TypeError(f"{name} must be a list; put a single one in brackets")
        self.name = name
        places = ((f"{name}[{index}]", item) for index, item in enumerate(items))
        self.texts = {place: _as_text(item, place) for place, item in places}

    def sentences(self) -> ParallelFile:
        entries = (
            entry
            for place, text in self.texts.items()
            for entry in parse_sentences(string_lines(text.replace("\n", " ") + "\n", place), place)
        )
        return ParallelFile(self.name, "items", entries)

    def graphs(self, kind: GraphKind) -> ParallelFile:
        entries = (_one_graph(text, place, kind) for place, text in self.texts.items())
        return ParallelFile(self.name, "items", entries)


def _as_text(item: str | penman.Graph, place: str) -> str:
    """Returns a string unchanged, and a `penman.Graph` as PENMAN text."""
    if isinstance(item, str):
        return item
    if not isinstance(item, penman.Graph):
        raise TypeError(f"{place} is a {type(item).__name__}, not a string")
    try:
        return penman.encode(item)
    except (penman.PenmanError, RecursionError) as error:
        raise InputError(place, None, f"it cannot be written as PENMAN: {error}") from None


def _one_graph(text: str, place: str, kind: GraphKind) -> Entry:
    """Parses one string from the caller's list of graphs. It must hold exactly one graph."""
    entries = list(raise_first_error(parse_graphs(string_lines(text or "\n", place), place, kind)))
    if len(entries) != 1:
        raise InputError(place, None, f"an item is one graph, and this holds {len(entries)}")
    return entries[0]
