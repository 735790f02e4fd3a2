"""Reads the sentence-level graphs of a file of Uniform Meaning Representation (UMR).

Each sentence has four blocks: its words, its graph, its alignments, and its part of the document's
graph. Only the first two are read.
"""

import itertools
import re
from collections.abc import Iterable, Iterator

from amrjax.formats.limits import FAR_OVER_LIMIT, MAX_SKIPPED_BYTES
from amrjax.formats.lines import Line, read_lines
from amrjax.formats.records import Field, Record, split_records
from amrjax.runtime.errors import InputError

_OPENING = re.compile(r"#\s*::\s*snt\d+\b")
_SENTENCE = re.compile(r"(?:#\s*::\s*snt\d*\b(?!-)\s*(?:Sentence:)?|Sentence:)(.*)")
_META = re.compile(r"#\s*meta-info\b(?:.*?::\s*sent_id\s*=\s*(\S+))?")
_BLOCK = re.compile(r"#\s*(sentence[ -]level graph|alignments?\b|document[ -]level)", re.IGNORECASE)
_WORDS = re.compile(r"(?:Words:|tx\s)(.*)")


def umr_records(path: str) -> Iterator[Record]:
    """Yields a record for each sentence of a UMR file."""
    return (_record(lines, path) for lines in _sentences(read_lines(path), path))


def _sentences(lines: Iterable[Line], path: str) -> Iterator[list[Line]]:
    """Yields the lines of each sentence, without the rules of `#` between sentences."""
    sentence: list[Line] = []
    size, has_begun = 0, False
    for line in lines:
        text = line.text.strip()
        if has_begun and (_META.match(text) or _OPENING.match(text)):
            yield sentence
            sentence, size, has_begun = [], 0, False
        has_begun |= bool(_OPENING.match(text) or _BLOCK.match(text))
        if text.strip("#"):
            sentence.append(line._replace(text=text))
        if (size := size + len(text)) > MAX_SKIPPED_BYTES:
            raise InputError(path, line.number, FAR_OVER_LIMIT)
    if has_begun:
        yield sentence
    elif sentence:
        cause = (
            "this is not UMR, in which '# :: snt1' begins a sentence; for PENMAN, give --kind amr"
        )
        raise InputError(path, sentence[0].number, cause)


def _record(lines: list[Line], path: str) -> Record:
    """Returns the record of one sentence's lines."""
    head = list(itertools.takewhile(lambda line: not _BLOCK.match(line.text), lines))
    graph, in_graph = [], False
    for line in lines[len(head) :]:
        if block := _BLOCK.match(line.text):
            in_graph = block[1].lower().startswith("sentence")
        elif in_graph:
            graph.append(line)
    first, records = lines[0].number, list(split_records(graph, path))
    record = records[0] if records else Record()
    if len(records) != 1:
        record.fail(first, f"a sentence should have one graph, and this has {len(records)}")
    for pattern, key in [(_META, "id"), (_SENTENCE, "snt"), (_WORDS, "tok")]:
        for number, text, fault in head:
            if (match := pattern.match(text)) and (words := (match[1] or "").split()):
                record.fields.append(Field(number, key, " ".join(words)))
                if fault:
                    record.fail(number, fault)
                break
    record.line = first
    return record
