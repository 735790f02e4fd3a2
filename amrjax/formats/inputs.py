"""A model's inputs, read in the same way from a file and from a Python list."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Protocol

import penman
from penman.models.amr import model as amr_model

from amrjax.config.data import BY_SUFFIX, FileLayout, GraphKind
from amrjax.formats.entries import Entry
from amrjax.formats.kinds import parse_graphs, read_graphs
from amrjax.formats.lines import string_lines
from amrjax.formats.parallel import ParallelFile
from amrjax.formats.sentence_file import parse_sentence, read_sentence_file
from amrjax.runtime.errors import InputError


class Inputs(Protocol):
    """The interface to a user's model inputs, which come from a file or from a Python list.

    The caller chooses whether to parse the inputs as sentences or as graphs.
    """

    def sentences(self, join_bpe: bool = False) -> ParallelFile:
        """Reads each input as a sentence. With `join_bpe`, words cut with `@@` are joined."""

    def graphs(self, kind: GraphKind) -> ParallelFile:
        """Reads each input as a graph in the format `kind`."""


@dataclass(frozen=True)
class FileInputs:
    """A model's inputs from a file, which holds sentences, graphs or, in a table, both."""

    path: str
    layout: FileLayout = BY_SUFFIX

    def sentences(self, join_bpe: bool = False) -> ParallelFile:
        return read_sentence_file(self.path, self.layout, join_bpe=join_bpe)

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

    def sentences(self, join_bpe: bool = False) -> ParallelFile:
        entries = (_one_sentence(text, place, join_bpe) for place, text in self.texts.items())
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
        return penman.encode(item, model=amr_model)
    except (penman.PenmanError, RecursionError) as error:
        raise InputError(place, None, f"it cannot be written as PENMAN: {error}") from None


def _one_sentence(text: str, place: str, join_bpe: bool) -> Entry | InputError:
    item = parse_sentence(text, place, 1, join_bpe)
    # The id would be the line's number within the item, which is always 1.
    return replace(item, example=replace(item.example, id="")) if isinstance(item, Entry) else item


def _one_graph(text: str, place: str, kind: GraphKind) -> Entry | InputError:
    """Parses one string from the caller's list of graphs. It must hold exactly one graph."""
    try:
        items = list(parse_graphs(string_lines(text or "\n", place), place, kind))
    except InputError as error:  # What would end the reading of a file spoils only this item.
        return error
    if len(items) != 1:
        miscount = InputError(place, None, f"an item is one graph, and this holds {len(items)}")
        return next((x for x in items if isinstance(x, InputError)), miscount)
    (item,) = items
    if isinstance(item, Entry) and item.record and not item.record.get("id"):
        return replace(item, example=replace(item.example, id=""))  # As for a sentence.
    return item
