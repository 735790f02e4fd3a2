"""Line-matched files: source sentences, with their translations or their graphs or both."""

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
from amrjax.runtime.errors import InputError, RecordError

_SUBWORD_CUT = re.compile(r"(?<=\S)@@(?: |$)")
_NOT_A_LETTER = re.compile(r"-[LR][RSC]B-|[\W_]")
_ALIKE = 0.6


class ParallelFile(NamedTuple):
    """One of the files, as a sentence or a graph or an error for each position."""

    path: str
    unit: str
    items: Iterable[Entry | InputError]


def read_sentences(path: str, *, join_subwords: bool = True) -> ParallelFile:
    return ParallelFile(
        path, "lines", parse_sentences(read_lines(path), path, join_subwords=join_subwords)
    )


def parse_sentences(
    lines: Iterable[Line], path: str, *, join_subwords: bool = True
) -> Iterator[Entry | InputError]:
    """Each line as a `source`. Words cut with `@@` are joined, since models cut their own."""
    for number, text, fault in lines:
        try:
            if fault:
                raise RecordError(fault)
            sentence = _SUBWORD_CUT.sub("", text) if join_subwords else text
            yield Entry(path, number, Example(str(number), source=check_length(sentence.strip())))
        except RecordError as error:
            yield InputError(path, number, error.cause)


def zip_parallel(
    source: ParallelFile, target: ParallelFile | None = None, graphs: ParallelFile | None = None
) -> Iterator[Entry | InputError]:
    """An entry or an error for each line. Counts that differ raise once all is read."""
    sides = [side for side in (source, target, graphs) if side]
    if [side.path for side in sides].count(STDIN) > 1:
        raise InputError(STDIN, None, "only one of the files can be standard input")
    counts, first = [0] * len(sides), None
    row: tuple[Any, ...] = ()
    for row in itertools.zip_longest(*(side.items for side in sides)):
        counts = [count + (item is not None) for count, item in zip(counts, row, strict=True)]
        if None not in row:
            errors = [item for item in row if isinstance(item, InputError)]
            item = errors[0] if errors else _join(row[0], target and row[1], graphs and row[-1])
            first = first or (item if isinstance(item, InputError) else None)
            yield item
    if len(set(counts)) > 1:
        told = (f"{s.path} has {n:,} {s.unit}" for s, n in zip(sides, counts, strict=True))
        clue = f"; the first other problem is at {first}" if first else ""
        for item in row:
            if isinstance(item, Entry) and item.example.source == "":
                clue += f"; {item.path} ends with an empty line, which counts"
        raise InputError(source.path, None, f"the counts differ: {', '.join(told)}{clue}")


def raise_count_error_first(items: Iterator[Entry | InputError]) -> Iterator[Entry]:
    """Yields entries until the first error. If the files' lengths differ, it raises that."""
    for item in items:
        if isinstance(item, InputError):
            collections.deque(items, 0)
            raise item
        yield item


def _join(source: Entry, target: Entry | None, graph: Entry | None) -> Entry | InputError:
    sentence = source.example.source or ""
    warnings = [
        f"line {side.line} of {side.path} is empty"
        for side in (source, target)
        if side and not side.example.source
    ]
    if graph and sentence and (stated := graph.example.target) is not None:
        likeness = _likeness(stated, sentence)
        cause = (
            f"the graph is of {stated[:80]!r}, "
            f"but line {source.line} of {source.path} is {sentence[:80]!r}"
        )
        if likeness < _ALIKE:
            return InputError(graph.path, graph.line, f"{cause}; the files are out of step")
        warnings += [cause] * (likeness < 1)
    elif graph and sentence and _has_other_words(graph.example.graph, sentence):
        warnings.append(f"its words are not those of line {source.line} of {source.path}")
    entry = graph or source
    example = Example(
        id=entry.example.id,
        graph=entry.example.graph,
        source=sentence,
        target=target.example.source if target else None,
        warnings=(*entry.example.warnings, *warnings),
    )
    return dataclasses.replace(entry, example=example)


def _has_other_words(graph: Graph | None, sentence: str) -> bool:
    """Only a graph whose nodes are all words can tell."""
    if graph is None or len(graph.literals) < len(graph.nodes):
        return False
    return _likeness(" ".join(graph.nodes), sentence) < _ALIKE


def _likeness(first: str, second: str) -> float:
    """From 0 to 1, whatever a tokeniser or a truecaser did to either."""
    a, b = (
        _NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", html.unescape(text))).casefold()
        for text in (first, second)
    )
    return 1.0 if a == b else difflib.SequenceMatcher(a=a, b=b, autojunk=len(b) > 2_000).ratio()
