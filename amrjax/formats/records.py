"""Splits a PENMAN file into records, each a graph with its `# ::key value` metadata.

`penman` parses one graph well, but in a file it stops silently at the first thing that it does not
expect. Splitting first gives every record, valid or not, its own line number and its own error.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from amrjax.formats.limits import FAR_OVER_LIMIT, MAX_DEPTH, MAX_RECORD_BYTES, MAX_SKIPPED_BYTES
from amrjax.formats.lines import Line
from amrjax.runtime.errors import InputError

CR_ALONE = "some lines end in CR alone; convert them to LF"
_METADATA = re.compile(r"#+\s*::(?=\S)")
_METADATA_WITHOUT_HASH = re.compile(r"[^a-zA-Z]{0,5}(::[a-z]+)")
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
_NEAR_MISS = re.compile(
    r"(?i)#+\s*+((?:[:;]+\s*+(?:snt\d*|tok|sentence)\b|(?:snt|tok)\b|(?:sentence|text)(?=\s*+[:=]))"
    r"(?:\s*+[:=]+)?)\s*+(\S.*)"
)
_CONTINUES = re.compile(r"[( \t]*:[^\s:#]|\)")
_SPACE = " \t\r\v\f\x1c\x1d\x1e\x1f\u00a0"


class Field(NamedTuple):
    """One `::key value` item of metadata, with its line number."""

    line: int
    key: str
    value: str


@dataclass
class Record:
    """The unparsed text of one graph, with its metadata.

    Attributes:
        line: The record's first line number, or 0 while it is empty.
        fields: Its metadata.
        body: The lines of its graph, without comments.
        fault: The (line, cause) of the first error that was found while splitting.
        is_over_limit: Whether it is too long or too deep to be read.
        near_misses: Comments that look like a mistyped `::snt` line, each with its key as typed.
        warnings: What is odd about the record, but no error.
    """

    line: int = 0
    fields: list[Field] = field(default_factory=list)
    body: list[Line] = field(default_factory=list)
    fault: tuple[int, str] | None = None
    is_over_limit: bool = False
    near_misses: list[Field] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def get(self, key: str) -> Field | None:
        """Returns the first `::key value` metadata field with this key, or None."""
        return next((item for item in self.fields if item.key == key), None)

    def fail(self, line: int, cause: str) -> None:
        """Stores an error for this graph, unless an earlier error is already stored."""
        self.line = self.line or line
        self.fault = self.fault or (line, cause)


def split_records(lines: Iterable[Line], path: str) -> Iterator[Record]:
    """Splits PENMAN lines into records, each the text of one graph with its metadata.

    A malformed record is yielded too, with its error in `fault`.
    """
    splitter = _RecordSplitter()
    for line in lines:
        yield from splitter.feed(line)
        if splitter.size > MAX_SKIPPED_BYTES:
            raise InputError(path, splitter.record.line, FAR_OVER_LIMIT)
    yield from splitter.finish()


def parse_fields(line: Line) -> list[Field]:
    """Returns the `::key value` fields of a comment line."""
    text = line.text.strip(_SPACE)
    if not (opening := _METADATA.match(text)):
        return []
    fields, start = [], opening.end()
    for next_key in [*_NEXT_KEY.finditer(text, start), None]:
        key = _key_and_value(text[start : next_key.start() if next_key else None])[0]
        end = None if next_key is None or key in _TEXT_KEYS else next_key.start()
        fields.append(Field(line.number, *_key_and_value(text[start:end])))
        if next_key is None or end is None:
            break
        start = next_key.end()
    return fields


def _key_and_value(text: str) -> tuple[str, str]:
    match = _KEY_VALUE.match(text)
    assert match, "the pattern matches any text"
    return match[1], match[2]


class _RecordSplitter:
    """A state machine that splits PENMAN lines into records, each a graph with its metadata.

    It is fed one line at a time, and yields a record once the next record has begun.
    """

    def __init__(self) -> None:
        self._begin()

    def _begin(self) -> None:
        """Resets the state, ready for the next graph and its metadata."""
        self.record = Record()
        self.keys: set[str] = set()
        self.after_blank = False  # Whether a blank line follows the last metadata or graph line.
        self.indent = 0  # The indent of the graph's first line.
        self.size = 0
        self.depth = 0
        self.in_graph = False
        self.has_stray_text = False  # Stray text is neither a comment nor a graph.
        self.after_role = False

    def feed(self, line: Line) -> Iterator[Record]:
        """Reads one line, and yields the current graph's record if this line shows it has ended."""
        text = line.text.strip(_SPACE)
        if not text and not line.fault:
            if self.has_stray_text:
                yield from self.finish()
            if not self.keys and not self.in_graph and not self.record.fault:
                self._begin()  # That was the file's header, or a remark.
            self.after_blank = True
        elif text.startswith("#"):
            yield from self._comment(line)
        elif metadata := _METADATA_WITHOUT_HASH.match(text):
            fault = line.fault or f"a line of metadata starts with '#', as in '# {metadata[1]}'"
            yield from self._comment(Line(line.number, f"# {text[metadata.start(1) :]}", fault))
        else:
            yield from self._content(line, text)
            self.after_blank = False

    def finish(self) -> Iterator[Record]:
        """Ends the current graph's record, and yields it unless it has neither graph nor error."""
        record = self.record
        if self.depth > 0:
            record.fail(record.line, f"the graph lacks {self.depth} closing ')'")
        elif self.keys and not self.in_graph:
            record.fail(record.line, "the record has metadata but no graph")
        if record.fault or self.in_graph:
            yield record
        self._begin()

    def _comment(self, line: Line) -> Iterator[Record]:
        """Reads a comment line. If the comment belongs to a new graph, yields the previous one."""
        fields = parse_fields(line)
        adjoins_a_graph = self.in_graph and not self.after_blank and not self.record.fault
        if adjoins_a_graph and fields and fields[0].key == "alignments":
            self.record.fail(line.number, "::alignments stands before its graph, not after it")
        elif self._comment_begins_a_record(fields):
            yield from self.finish()
        if self._check_line(line) and not self.in_graph:
            self._add_fields(fields)
            if not fields and (miss := _NEAR_MISS.match(line.text.strip(_SPACE))):
                self.record.near_misses.append(Field(line.number, f"# {miss[1]}", miss[2]))

    def _comment_begins_a_record(self, fields: list[Field]) -> bool:
        """Returns whether a comment with these metadata fields belongs to the next graph."""
        keys = {item.key for item in fields} & _RECORD_KEYS
        if self.in_graph:
            # After a fault the graph may only seem to be closed, so a plain remark does not end it.
            return bool(keys or (self.depth == 0 and (fields or not self.record.fault)))
        if self.keys:
            return bool(keys & self.keys or (fields and self.after_blank))
        return bool(keys and self.has_stray_text)

    def _add_fields(self, fields: list[Field]) -> None:
        if fields:
            self.record.line = self.record.line or fields[0].line
            self.record.fields += fields
            self.after_blank = False
            self.keys |= {item.key for item in fields} & _RECORD_KEYS

    def _content(self, line: Line, text: str) -> Iterator[Record]:
        """Reads a line that is neither blank nor a comment.

        If the line begins a new graph, the previous graph's record is yielded first.
        """
        indent = len(line.text) - len(line.text.lstrip(_SPACE))
        if self._begins_a_record(text, indent):
            yield from self.finish()
        record = self.record
        record.line = record.line or line.number
        within_limit = self._check_line(line)
        if self.in_graph and self.depth == 0:
            record.fail(line.number, _trailing_text_error(text))
        elif self.in_graph or text.startswith("("):
            if not self.in_graph:
                self.in_graph, self.indent = True, indent
                if self.keys and self.after_blank:
                    record.warnings.append(
                        "a blank line follows the metadata, which may be of a lost graph"
                    )
            code = self._follow_parentheses(line.number, text)
            self.after_role = bool(_ENDS_IN_ROLE.search(code[-200:]))
            if within_limit:
                record.body.append(Line(line.number, code))
        else:
            self.has_stray_text = True
            record.fail(line.number, f"{_excerpt(text)} is not PENMAN: {_not_penman_hint(text)}")

    def _begins_a_record(self, text: str, indent: int) -> bool:
        """Returns whether a line that is neither blank nor a comment belongs to the next graph."""
        if _CONTINUES.match(text):
            return False
        opens, is_level = text.startswith("("), indent <= self.indent
        if self.keys and not self.after_blank and (self.depth > 0 or self.record.fault):
            return False  # With metadata, a broken record runs on to the next blank line.
        if self.depth > 0:
            return opens and is_level and (self.after_blank or not self.after_role)
        has_ended = self.in_graph or (self.has_stray_text and not self.keys)
        return has_ended and (opens or is_level or self.after_blank)

    def _check_line(self, line: Line) -> bool:
        """Returns whether the current graph's text, with this line, is within the size limit.

        It also adds the line to the running size, and stores any error in the line.
        """
        if line.fault:
            self.record.fail(line.number, line.fault)
        elif _CR_AS_LINE_END.search(line.text):
            self.record.fail(line.number, CR_ALONE)
        if self.record.line:
            self.size += len(line.text.encode()) + 1
        if self.size > MAX_RECORD_BYTES:
            cause = f"the record is over the limit of {MAX_RECORD_BYTES:,} bytes"
            self.record.fail(self.record.line, cause)
            self.record.is_over_limit = True
        return self.size <= MAX_RECORD_BYTES

    def _follow_parentheses(self, number: int, text: str) -> str:
        """Updates the depth of parentheses over a line, and returns the line minus any comment."""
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
                    self.record.is_over_limit = True
            elif token == ")":
                self.depth -= 1
                if self.depth == 0:
                    rest = text[match.end() :].strip(_SPACE)
                    if rest and not rest.startswith("#"):
                        self.record.fail(number, _trailing_text_error(rest))
                    return text[: match.end()]
            elif token == '"':
                self.record.fail(number, 'a string is never closed; inside one, write " as \\"')
            elif token.startswith("#"):
                code = text[: match.start()].rstrip()
                if code.endswith("/") or _ENDS_IN_ROLE.search(code[-200:]):
                    self.record.fail(number, "'#' starts a comment; put the value in quotes")
                return code
        return text


def _trailing_text_error(text: str) -> str:
    """Returns the error message for text that follows a graph's closing parenthesis."""
    if text.startswith(")"):
        return "the graph has one ')' too many"
    if text.startswith("("):
        return "a second graph starts on this line; give each graph a line of its own"
    return f"the graph is closed before {_excerpt(text)}; look for a ')' that comes too early"


def _not_penman_hint(text: str) -> str:
    """Returns advice for a line that is not PENMAN."""
    if re.search(r" :\w", text):
        return "a graph starts with '('; AMR without variables is the kind variable_free"
    return "a graph starts with '(', and a '# ::snt' sentence stays on one line"


def _excerpt(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:37] + "...")
