"""Reads dependency trees in CoNLL-U, and semantic roles in the Universal Propositions layout."""

import functools
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from conllu.exceptions import ParseException
from conllu.parser import parse_comment_line, parse_id_value, parse_int_value

from amrjax.formats.entries import Entry, parse_each
from amrjax.formats.limits import (
    FAR_OVER_LIMIT,
    MAX_RECORD_BYTES,
    MAX_SKIPPED_BYTES,
    check_length,
    check_size,
)
from amrjax.formats.lines import Line
from amrjax.graphs.example import Example
from amrjax.graphs.graph import Edge, Graph
from amrjax.runtime.errors import InputError, RecordError

_ID, _FORM, _HEAD, _RELATION, _IS_PREDICATE, _COLUMNS = 0, 1, 6, 7, 8, 10


class _Word(NamedTuple):
    """A line of a CoNLL-U file that describes one word: its line number and its columns."""

    line: int
    columns: list[str]


def parse_conll(
    lines: Iterable[Line], path: str, kind: Literal["dep", "srl"], *, bulk: bool = False
) -> Iterator[Entry | InputError]:
    """Parses CoNLL-U lines, and yields an example or an error for each sentence.

    The nodes of an example's graph are the sentence's words.
    """
    blocks = ((block[0].number, block) for block in _blocks(lines, path))
    return parse_each(functools.partial(_entry, path, kind), blocks, path, bulk)


def _entry(path: str, kind: str, block: list[Line], position: int) -> Entry:
    return Entry(path, block[0].number, _example(block, position, kind))


def _blocks(lines: Iterable[Line], path: str) -> Iterator[list[Line]]:
    """Yields the lines of each sentence. Blank lines separate sentences."""
    block: list[Line] = []
    size = 0
    for line in lines:
        if not line.text.strip() and not line.fault:
            if _is_sentence(block):
                yield block
            block, size = [], 0
        elif size > MAX_SKIPPED_BYTES:
            raise InputError(path, block[0].number, FAR_OVER_LIMIT)
        else:
            size += len(line.text.encode()) + 1
            too_long = f"the record is over the limit of {MAX_RECORD_BYTES:,} bytes"
            block.append(line._replace(fault=too_long) if size > MAX_RECORD_BYTES else line)
    if _is_sentence(block):
        yield block


def _is_sentence(block: list[Line]) -> bool:
    """Returns whether a block of lines is a sentence rather than a header.

    A block of comments alone is a header, unless it has a `# text`: then it is an empty sentence.
    """
    return any(line.fault or not line.text.startswith("#") for line in block) or (
        "text" in _metadata(block)
    )


def _metadata(block: list[Line]) -> dict[str, str]:
    """Returns the `# key = value` comments of a block."""
    parsers = {"__fallback__": lambda key, value: (key, value or "")}
    comments = (line.text for line in block if line.text.startswith("#"))
    return {
        key: value or "" for text in comments for key, value in parse_comment_line(text, parsers)
    }


def _example(block: list[Line], position: int, kind: str) -> Example:
    """Returns a sentence's example, with its dependencies or its semantic roles as the graph."""
    words, metadata = _words(block), _metadata(block)
    if not words and metadata.get("text"):
        raise RecordError("the sentence has a text but no word lines")
    forms = tuple(word.columns[_FORM] for word in words)
    edges = _dependencies(words) if kind == "dep" else _roles(words, "propbank" in metadata)
    graph = check_size(Graph(forms, tuple(edges), frozenset(range(len(forms)))))
    text = check_length(metadata["text"]) if "text" in metadata else None
    is_truncated = len(" ".join(forms)) < 0.8 * len(" ".join((text or "").split()))
    warnings = ("the word lines hold only a part of '# text'",) * is_truncated
    return Example(metadata.get("sent_id") or str(position), graph, target=text, warnings=warnings)


def _words(block: list[Line]) -> list[_Word]:
    """Returns a sentence's word lines, after checking their columns and their numbering.

    Multiword token ranges and empty nodes are skipped, because they are outside the tree.
    """
    words: list[_Word] = []
    for number, text, fault in block:
        if fault:
            raise RecordError(fault, number)
        if text.startswith("#"):
            continue
        # conllu's own line parser also splits at two spaces, which a form may hold.
        columns = text.rstrip().split("\t")
        if len(columns) < _COLUMNS:
            cause = f"a CoNLL-U word has {_COLUMNS} columns with tabs between"
            raise RecordError(f"{cause}, and this line has {len(columns)}", number)
        try:
            index = parse_id_value(columns[_ID])
        except (ParseException, ValueError):
            raise RecordError(f"{columns[_ID][:40]!r} is not a word's number", number) from None
        if isinstance(index, tuple):
            continue
        if index != len(words) + 1:
            hint = "; a blank line goes between sentences" if index == 1 else ""
            raise RecordError(f"word {len(words) + 1} should stand here, not {index}{hint}", number)
        words.append(_Word(number, columns))
    return words


def _dependencies(words: list[_Word]) -> list[Edge]:
    """Returns an edge from each word's head to the word, after checking for cycles."""
    heads = [_head(word, len(words)) for word in words]
    rooted = {0}
    for start, word in enumerate(words, 1):
        visited, node = set(), start
        while node not in rooted:
            if node in visited:
                raise RecordError(
                    f"the heads above word {start} form a cycle with no root", word.line
                )
            visited.add(node)
            node = heads[node - 1]
        rooted |= visited
    return [
        Edge(head - 1, f":{word.columns[_RELATION]}", index)
        for index, (word, head) in enumerate(zip(words, heads, strict=True))
        if head
    ]


def _head(word: _Word, count: int) -> int:
    """Returns the index of a word's syntactic head, counted from 1, or 0 for the root."""
    try:
        head = parse_int_value(word.columns[_HEAD])
    except (ParseException, ValueError):
        head = None
    if head is None or not 0 <= head <= count:
        cause = f"the head {word.columns[_HEAD][:40]} is neither 0 nor one of the {count} words"
        raise RecordError(cause, word.line)
    return head


def _roles(words: list[_Word], is_marked: bool) -> list[Edge]:
    """Returns an edge from each predicate to each of its arguments.

    Each predicate in turn has a column that marks its arguments. `is_marked` says that the sentence
    has a `# propbank` comment, as an English one without roles does.
    """
    predicates, first = _predicates(words, is_marked)
    for line, columns in words:
        roles = columns[first:]
        if len(roles) < len(predicates) or set(roles[len(predicates) :]) - {"_"}:
            counts = f"{len(predicates)} predicates, but this word has {len(roles)} role columns"
            raise RecordError(f"the sentence has {counts}", line)
    return [
        Edge(predicate, f":{word.columns[column]}", index)
        for column, predicate in enumerate(predicates, first)
        for index, word in enumerate(words)
        if word.columns[column] not in ("_", "V")  # V marks the predicate itself.
    ]


def _predicates(words: list[_Word], is_marked: bool) -> tuple[list[int], int]:
    """Returns the indices of the predicates, and of the first column of roles.

    In most languages a predicate has `Y` in column 9. The English files keep CoNLL-U's ten columns,
    and give a predicate's roleset, such as `want.01`, in column 11.
    """
    flagged = [index for index, word in enumerate(words) if word.columns[_IS_PREDICATE] == "Y"]
    rolesets = [word.columns[_COLUMNS] for word in words if len(word.columns) > _COLUMNS]
    is_complete = len(rolesets) == len(words) or (is_marked and not rolesets)
    if not flagged and is_complete and all(x == "_" or "." in x for x in rolesets):
        return [index for index, roleset in enumerate(rolesets) if roleset != "_"], _COLUMNS + 1
    for line, columns in words:
        if columns[_IS_PREDICATE] != "Y" and columns[_IS_PREDICATE:_COLUMNS] != ["_", "_"]:
            cause = "columns 9 and 10 are Y and a frame, or _ and _; or column 11 has the roleset"
            raise RecordError(f"in a file of roles, {cause}", line)
    return flagged, _COLUMNS
