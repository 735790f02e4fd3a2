"""Cuts a PENMAN file into records, each a graph with its `# ::key value` metadata.

`penman` parses one graph well, but over a file it stops in silence at the first thing it does
not expect. Cutting first gives every record, sound or not, its own place and its own error.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from amrjax.formats.limits import ENDLESS, MAX_DEPTH, MAX_RECORD_BYTES, MAX_SKIPPED_BYTES
from amrjax.formats.lines import Line
from amrjax.runtime.errors import InputError

_METADATA = re.compile(r"#+\s*::(?=\S)")
_LOST_COMMENT = re.compile(r"[^a-zA-Z]{0,5}(::[a-z]+)")
_NEXT_KEY = re.compile(r"[ \t]+::(?=\S)")
_KEY_VALUE = re.compile(r"(\S*)[ \t\u00a0]*(.*)", re.DOTALL)
# The value of these runs to the end of the line, since a sentence may itself hold `::`.
_TEXT_KEYS = {"snt", "tok", "tokens"}
# A record has one of each of these, so a second one begins the next record.
_RECORD_KEYS = {"id", "nsent", "status", *_TEXT_KEYS}
# Strings, parentheses, a comment where a token could start, and a quote that is never closed.
_STRUCTURE = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"|[()]|(?<![^ \t()"/])#.*|"')
_ENDS_IN_ROLE = re.compile(r':[^\s"()/:]*$')
_CR_AS_LINE_END = re.compile(r"\r[#(]")
_CONLL_WORD = re.compile(r"1(?:\t[^\t]+){9}")
_CONTINUES = re.compile(r"[( \t]*:[^\s:#]|\)")
_SPACE = " \t\r\v\f\u00a0"


class Field(NamedTuple):
    """One `::key value`."""

    line: int
    key: str
    value: str


@dataclass
class Record:
    """The text of one graph. `fault` is the first (line, cause) found while cutting."""

    line: int = 0
    fields: list[Field] = field(default_factory=list)
    body: list[Line] = field(default_factory=list)
    fault: tuple[int, str] | None = None
    has_gap: bool = False  # Whether a blank line parts the metadata from the graph.

    def get(self, key: str) -> Field | None:
        return next((item for item in self.fields if item.key == key), None)

    def fail(self, line: int, cause: str) -> None:
        self.line = self.line or line
        self.fault = self.fault or (line, cause)


def split_records(lines: Iterable[Line], path: str) -> Iterator[Record]:
    cutter = _Cutter()
    for line in lines:
        if _CONLL_WORD.match(line.text):
            raise InputError(path, line.number, "this is CoNLL-U, and AMR in PENMAN is needed")
        yield from cutter.take(line)
        if cutter.size > MAX_SKIPPED_BYTES:
            raise InputError(path, cutter.record.line, ENDLESS)
    yield from cutter.finish()


def parse_fields(line: Line) -> list[Field]:
    """The metadata of a comment line."""
    text = line.text.strip(_SPACE)
    if not (opening := _METADATA.match(text)):
        return []
    fields, start = [], opening.end()
    for cut in [*_NEXT_KEY.finditer(text, start), None]:
        key = _key_and_value(text[start : cut.start() if cut else None])[0]
        end = None if cut is None or key in _TEXT_KEYS else cut.start()
        fields.append(Field(line.number, *_key_and_value(text[start:end])))
        if cut is None or end is None:
            break
        start = cut.end()
    return fields


def _key_and_value(text: str) -> tuple[str, str]:
    match = _KEY_VALUE.match(text)
    assert match, "the pattern matches any text"
    return match[1], match[2]


class _Cutter:
    """Takes lines one by one, and gives up a record once the next has begun."""

    def __init__(self) -> None:
        self._begin()

    def _begin(self) -> None:
        self.record = Record()
        self.keys: set[str] = set()
        self.after_blank = False  # Whether one has come since the last metadata or graph line.
        self.indent = 0  # Of the graph's first line.
        self.size = 0
        self.depth = 0
        self.in_graph = False
        self.stray = False  # Whether text that is neither comment nor graph has been met.
        self.after_role = False

    def take(self, line: Line) -> Iterator[Record]:
        text = line.text.strip(_SPACE)
        if not text and not line.fault:
            if self.stray:
                yield from self.finish()
            if not self.keys and not self.in_graph and not self.record.fault:
                self._begin()  # That was the file's header, or a remark.
            self.after_blank = True
        elif text.startswith("#"):
            yield from self._comment(line)
        elif lost := _LOST_COMMENT.match(text):
            fault = line.fault or f"a line of metadata starts with '#', as in '# {lost[1]}'"
            yield from self._comment(Line(line.number, f"# {text[lost.start(1) :]}", fault))
        else:
            yield from self._content(line, text)
            self.after_blank = False

    def finish(self) -> Iterator[Record]:
        record = self.record
        if self.depth > 0:
            record.fail(record.line, f"the graph lacks {self.depth} closing ')'")
        elif self.keys and not self.in_graph:
            record.fail(record.line, "the record has metadata but no graph")
        if record.fault or self.in_graph:
            yield record
        self._begin()

    def _comment(self, line: Line) -> Iterator[Record]:
        fields = parse_fields(line)
        adjoins_a_graph = self.in_graph and not self.after_blank and not self.record.fault
        if adjoins_a_graph and fields and fields[0].key == "alignments":
            self.record.fail(line.number, "::alignments stands before its graph, not after it")
        elif self._comment_begins_a_record(fields):
            yield from self.finish()
        if self._admit(line) and not self.in_graph:
            self._add_fields(fields)

    def _comment_begins_a_record(self, fields: list[Field]) -> bool:
        keys = {item.key for item in fields} & _RECORD_KEYS
        if self.in_graph:
            # After a fault the graph may only seem to be closed, so a plain remark does not end it.
            return bool(keys or (self.depth == 0 and (fields or not self.record.fault)))
        if self.keys:
            return bool(keys & self.keys or (fields and self.after_blank))
        return bool(keys and self.stray)

    def _add_fields(self, fields: list[Field]) -> None:
        if fields:
            self.record.line = self.record.line or fields[0].line
            self.record.fields += fields
            self.after_blank = False
            self.keys |= {item.key for item in fields} & _RECORD_KEYS

    def _content(self, line: Line, text: str) -> Iterator[Record]:
        indent = len(line.text) - len(line.text.lstrip(_SPACE))
        if self._begins_a_record(text, indent):
            yield from self.finish()
        record = self.record
        record.line = record.line or line.number
        admitted = self._admit(line)
        if self.in_graph and self.depth == 0:
            record.fail(line.number, _after_the_end(text))
        elif self.in_graph or text.startswith("("):
            if not self.in_graph:
                self.in_graph, self.indent = True, indent
                record.has_gap = bool(self.keys) and self.after_blank
            code = self._follow_parentheses(line.number, text)
            self.after_role = bool(_ENDS_IN_ROLE.search(code[-200:]))
            if admitted:
                record.body.append(Line(line.number, code))
        else:
            self.stray = True
            record.fail(line.number, f"{_excerpt(text)} is not PENMAN: {_cure(text)}")

    def _begins_a_record(self, text: str, indent: int) -> bool:
        if _CONTINUES.match(text):
            return False
        opens, is_level = text.startswith("("), indent <= self.indent
        if self.keys and not self.after_blank and (self.depth > 0 or self.record.fault):
            return False  # Where records have metadata, damage runs to the end of its paragraph.
        if self.depth > 0:
            return opens and is_level and (self.after_blank or not self.after_role)
        has_ended = self.in_graph or (self.stray and not self.keys)
        return has_ended and (opens or is_level or self.after_blank)

    def _admit(self, line: Line) -> bool:
        """Whether the record, with this line, is still small enough to keep."""
        if line.fault:
            self.record.fail(line.number, line.fault)
        elif _CR_AS_LINE_END.search(line.text):
            self.record.fail(line.number, "some lines end in CR alone; convert them to LF")
        if self.record.line:
            self.size += len(line.text.encode()) + 1
        if self.size > MAX_RECORD_BYTES:
            cause = f"the record is over the limit of {MAX_RECORD_BYTES:,} bytes"
            self.record.fail(self.record.line, cause)
        return self.size <= MAX_RECORD_BYTES

    def _follow_parentheses(self, number: int, text: str) -> str:
        """Tracks the depth along a line of the graph, and returns the line without its comment."""
        if self.size > MAX_RECORD_BYTES:  # Too long to scan; the count is near enough.
            self.depth = max(0, self.depth + text.count("(") - text.count(")"))
            return text
        for match in _STRUCTURE.finditer(text):
            token = match[0]
            if token == "(":
                self.depth += 1
                if self.depth == MAX_DEPTH + 1:
                    cause = f"the graph is nested deeper than the limit of {MAX_DEPTH} levels"
                    self.record.fail(number, cause)
            elif token == ")":
                self.depth -= 1
                if self.depth == 0:
                    rest = text[match.end() :].strip(_SPACE)
                    if rest and not rest.startswith("#"):
                        self.record.fail(number, _after_the_end(rest))
                    return text[: match.end()]
            elif token == '"':
                self.record.fail(number, 'a string is never closed; inside one, write " as \\"')
            elif token.startswith("#"):
                code = text[: match.start()].rstrip()
                if code.endswith("/") or _ENDS_IN_ROLE.search(code[-200:]):
                    self.record.fail(number, "'#' starts a comment; put the value in quotes")
                return code
        return text


def _after_the_end(text: str) -> str:
    if text.startswith(")"):
        return "the graph has one ')' too many"
    if text.startswith("("):
        return "a second graph starts on this line; give each graph a line of its own"
    return f"the graph is closed before {_excerpt(text)}; look for a ')' that comes too early"


def _cure(text: str) -> str:
    if re.search(r" :\w", text):
        return "a graph starts with '('; AMR without variables is the kind variable_free"
    return "a graph starts with '(', and a '# ::snt' sentence stays on one line"


def _excerpt(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:37] + "...")
