"""Reads parallel files: source sentences, with their translations, their graphs or both."""

import collections
import dataclasses
import difflib
import html
import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from amrjax.formats.entries import Entry
from amrjax.formats.limits import check_length
from amrjax.formats.lines import STDIN, Line, read_lines
from amrjax.graphs.example import Example
from amrjax.graphs.graph import Graph
from amrjax.runtime.errors import InputError, RecordError, UnusableInput

_BPE_MARKER = re.compile(r"(?<=\S)@@(?: |$)")
_NOT_A_LETTER = re.compile(r"-[LR][RSC]B-|[\W_]")
_MIN_SIMILARITY = 0.6


class ParallelFile(NamedTuple):
    """One of a set of parallel files.

    Attributes:
        path: The file's name in messages.
        unit: What a message calls its items when it counts them, such as `lines` or `graphs`.
        items: An entry or an error for each sentence or graph.
    """

    path: str
    unit: str
    items: Iterable[Entry | InputError]


def read_sentences(path: str, *, join_bpe: bool = False) -> ParallelFile:
    """Reads a file with one sentence a line, as `parse_sentences` does."""
    return ParallelFile(path, "lines", parse_sentences(read_lines(path), path, join_bpe=join_bpe))


def parse_sentences(
    lines: Iterable[Line], path: str, *, join_bpe: bool = False, keeps_offsets: bool = False
) -> Iterator[Entry | InputError]:
    """Yields an example for each line, with the line as its source sentence, or else an error.

    With `join_bpe`, words split with BPE's `@@` are joined, as a model has its own subwords.
    With `keeps_offsets`, white space is not taken from the start, so that spans fit the line.
    """
    for number, text, fault in lines:
        try:
            if fault:
                raise RecordError(fault)
            sentence = _BPE_MARKER.sub("", text) if join_bpe else text
            sentence = sentence.rstrip() if keeps_offsets else sentence.strip()
            yield Entry(path, number, Example(str(number), source=check_length(sentence)))
        except RecordError as error:
            yield UnusableInput(path, number, error.cause)


def zip_parallel(
    source: ParallelFile, target: ParallelFile | None = None, graphs: ParallelFile | None = None
) -> Iterator[Entry | InputError]:
    """Reads parallel files in step, and yields one combined example or an error for each line.

    If the files differ in length, it raises `InputError` after it has read them all.
    """
    sides = [side for side in (source, target, graphs) if side]
    if [side.path for side in sides].count(STDIN) > 1:
        raise InputError(STDIN, None, "only one of the files can be standard input")
    counts, first_error = [0] * len(sides), None
    row: tuple[Any, ...] = ()
    for row in itertools.zip_longest(*(side.items for side in sides)):
        counts = [count + (item is not None) for count, item in zip(counts, row, strict=True)]
        if None not in row:
            errors = [item for item in row if isinstance(item, InputError)]
            item = errors[0] if errors else _join(row[0], target and row[1], graphs and row[-1])
            if isinstance(item, InputError) and isinstance(row[0], Entry) and row[0].has_own_id:
                item.id = row[0].example.id
            first_error = first_error or (item if isinstance(item, InputError) else None)
            yield item
    if len(set(counts)) > 1:
        lengths = (f"{s.path} has {n:,} {s.unit}" for s, n in zip(sides, counts, strict=True))
        hint = f"; the first other problem is at {first_error}" if first_error else ""
        for item in row:
            if isinstance(item, Entry) and item.example.source == "":
                hint += f"; {item.path} ends with an empty line, which counts"
        raise InputError(source.path, None, f"the counts differ: {', '.join(lengths)}{hint}")


def raise_count_error_first(items: Iterator[Entry | InputError]) -> Iterator[Entry]:
    """Yields the examples from `zip_parallel`, and raises the first error among them.

    Before raising, it reads the files to their ends. If they differ in length, it raises an error
    about that instead.
    """
    for item in items:
        if isinstance(item, InputError):
            collections.deque(items, 0)
            raise item
        yield item


def _join(source: Entry, target: Entry | None, graph: Entry | None) -> Entry | InputError:
    """Combines a source sentence, its translation and its graph into one example.

    It returns an error if the graph seems to belong to a different sentence. The example has
    the id of the sentence's row if there is one, and otherwise the graph's.
    """
    sentence = source.example.source or ""
    warnings = [
        f"line {side.line} of {side.path} is empty"
        for side in (source, target)
        if side and not side.example.source
    ]
    if graph and sentence and (graph_sentence := graph.example.target) is not None:
        similarity = _similarity(graph_sentence, sentence)
        cause = (
            f"the graph is of {graph_sentence[:80]!r}, "
            f"but line {source.line} of {source.path} is {sentence[:80]!r}"
        )
        if similarity < _MIN_SIMILARITY:
            return InputError(graph.path, graph.line, f"{cause}; the files are out of step")
        warnings += [cause] * (similarity < 1)
    elif graph and sentence and _has_other_words(graph.example.graph, sentence):
        warnings.append(f"its words are not those of line {source.line} of {source.path}")
    entry = graph or source
    own_warnings = [*source.example.warnings, *(graph.example.warnings if graph else ())]
    example = Example(
        id=(source if source.has_own_id else entry).example.id,
        graph=entry.example.graph,
        source=sentence,
        target=target.example.source if target else None,
        warnings=(*own_warnings, *warnings),
    )
    return dataclasses.replace(entry, example=example)


def _has_other_words(graph: Graph | None, sentence: str) -> bool:
    """Returns whether the graph's nodes are the words of a different sentence.

    This can be checked only if every node is a word, as in a dependency tree. Otherwise it is
    False.
    """
    if graph is None or len(graph.literals) < len(graph.nodes):
        return False
    return are_different_sentences(" ".join(graph.nodes), sentence)


def are_different_sentences(first: str, second: str) -> bool:
    """Returns whether two texts differ by far more than their tokenisation and case."""
    return _similarity(first, second) < _MIN_SIMILARITY


def _similarity(first: str, second: str) -> float:
    """Returns the similarity of two texts from 0 to 1, ignoring tokenisation and truecasing."""
    a, b = (
        _NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", html.unescape(text))).casefold()
        for text in (first, second)
    )
    return 1.0 if a == b else difflib.SequenceMatcher(a=a, b=b, autojunk=len(b) > 2_000).ratio()
