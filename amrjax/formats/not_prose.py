"""Recognises a table, JSON or PENMAN that was given as plain text, so that one error can name it.

Each test asks for what prose does not have. If there is any doubt, the lines are sentences.
"""

import csv
import itertools
import json
import re
from collections.abc import Iterator

from amrjax.formats.columns import GRAPH_COLUMNS, ID_COLUMNS, SENTENCE_COLUMNS, matching
from amrjax.formats.lines import Line
from amrjax.runtime.errors import InputError

_EXAMINED_LINES = 20
_EXAMINED_CHARACTERS = 20_000  # Of each line.
_TITLE_LINES = 5  # A table's header may come after this many lines.
_REMARK = re.compile(r"```|//|#")
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_JSON = re.compile(
    rf"(?:\[\s*)?\{{\s*{_STRING}\s*:|\[\s*{_STRING}\s*(?:,\s*(?:{_STRING}\s*[,\]]|null)|\]\Z)"
)
_PENMAN = re.compile(
    r"(?:#.*\n)*(?:# *:: *(?:id|snt|tok)"
    r"|\( *\w+ */ *(?:[^\s()]+\s+:[A-Za-z]|[a-z-]+-\d\d *\)(?:\n|\Z)))"
    r"|(?:\([a-z]\d* / [a-z-]{2,}\)\n?)+\Z"
)
_KNOWN_NAMES = (*SENTENCE_COLUMNS, *GRAPH_COLUMNS, *ID_COLUMNS)
_NAME = re.compile(r"(?:[^\W\d][\w.-]*(?<!\.))?")  # The column of pandas' index has no name.
_STARTS_WITH_ID = re.compile(r'"?[\w-]*\d"?[,;](?:"|[^\W\d])')
_LIST_MARKER = re.compile(r"(?:\W+|o|\(?\w{1,4}[.)]|[\d.]*\.\d*|[^\t]*:)\t")


def refusing_what_is_not_prose(lines: Iterator[Line], path: str) -> Iterator[Line]:
    """Passes lines on, but raises `InputError` if the first ones plainly have another format."""
    start = list(itertools.islice(lines, _EXAMINED_LINES))
    filled = [line for line in start if line.text.strip()]
    if filled and (cause := _other_format([x.text.strip()[:_EXAMINED_CHARACTERS] for x in filled])):
        raise InputError(path, filled[0].number, cause)
    yield from itertools.chain(start, lines)


def _other_format(texts: list[str]) -> str | None:
    """Returns the error message for lines that are not sentences, or None for those that are."""
    if _PENMAN.match("\n".join(texts)):
        return (
            "these are graphs in PENMAN, but sentences are needed; amrjax generate reads graphs, "
            "and --kind text reads each line as a sentence"
        )
    if not (texts := list(itertools.dropwhile(_REMARK.match, texts))):
        return None
    if kind := _json_kind(texts):
        name, need = "JSON lines" if kind == "jsonl" else "JSON", ""
    elif kind := _kind_by_header(texts):
        name, need = kind.upper(), ""
    elif kind := _kind_by_rows(texts) or _kind_under_title(texts):
        name, need = kind.upper(), "see that its first row names its columns, and "
    else:
        return None
    return (
        f"this is {name}, not plain text; {need}give the file the suffix .{kind}, or use --kind "
        f"{kind}; --kind text reads each line as a sentence (with --graphs, use --input-kind)"
    )


def _json_kind(texts: list[str]) -> str | None:
    """Returns `json` or `jsonl` if the lines begin with an object or a list of strings."""
    if not _JSON.match("\n".join(texts)):
        return None
    try:
        value, end = json.JSONDecoder().raw_decode(texts[0])
    except (ValueError, RecursionError):
        is_cut = len(texts[0]) == _EXAMINED_CHARACTERS and texts[-1].startswith("{")
        return "jsonl" if is_cut and len(texts) > 1 else "json"
    if texts[0][end:].strip(" ,"):
        return None  # The sentence only starts with some JSON.
    return "jsonl" if isinstance(value, dict) and len(texts) > 1 else "json"


def _kind_by_header(texts: list[str]) -> str | None:
    """Returns `csv` or `tsv` if the first line names columns."""
    if re.fullmatch("sep=[,;|]", texts[0]):
        return "csv"
    if texts[0].strip('"') in ("sentence", "text") and len(texts) > 1:
        return "csv"
    for separator in "\t,;":
        names = texts[0].replace('"', "").split(separator)
        if not any(names[1:]):
            continue
        known = matching(names, _KNOWN_NAMES)
        if any(name.startswith(" ") for name in names):
            # This is how prose lists words, as in "Call, text, write".
            is_header = len(known) > 1 and bool(matching(known, ID_COLUMNS + GRAPH_COLUMNS))
        elif known:
            is_header = all(len(name.split()) <= 4 and name[-1:] not in {*".!?"} for name in names)
        else:
            is_header = all(map(_NAME.fullmatch, names)) and _is_rectangular(texts, separator)
        if is_header:
            return "tsv" if separator == "\t" else "csv"
    return None


def _kind_under_title(texts: list[str]) -> str | None:
    """Returns `csv` or `tsv` if a header of known names follows a title, and has rows under it."""
    for start, text in enumerate(texts[1 : _TITLE_LINES + 1], 1):
        known = matching(re.split("[\t,;]", text.replace('"', "")), _KNOWN_NAMES)
        if len(known) > 1 and texts[start + 1 :] and (kind := _kind_by_header(texts[start:])):
            return kind
    return None


def _is_rectangular(texts: list[str], separator: str) -> bool:
    """Returns whether there are several rows under the first, with as many cells as it has."""
    try:
        widths = [len(row) for row in csv.reader(texts, delimiter=separator)]
    except csv.Error:
        return False
    whole = widths[:-1] if len(widths) > 3 else widths  # The last row may go on in unread lines.
    return len(widths) > 2 and len(set(whole)) == 1


def _kind_by_rows(texts: list[str]) -> str | None:
    """Returns `csv` or `tsv` if every line is a row of a table, which may have no header."""
    if len(texts) < 2:
        return None
    tabs = {text.count("\t") for text in texts}
    # A word processor puts a tab after each bullet or number of a list.
    if len(tabs) == 1 and tabs != {0} and not any(map(_LIST_MARKER.match, texts)):
        return "tsv"
    return "csv" if all(map(_STARTS_WITH_ID.match, texts)) else None
