"""Finds a PENMAN record's sentence and tokens in its metadata."""

import json
import re

from amrjax.formats.limits import check_length
from amrjax.formats.records import Field, Record
from amrjax.runtime.errors import RecordError

PARSER_MARKS = ("<ROOT>", "<next_sent>")
"""Parsers put these among a sentence's tokens. Alignments count them, but they are not words."""
_MARK = re.compile(rf"(?:^|[ \t])(?:{'|'.join(PARSER_MARKS)})(?![^ \t])")
_LIKE_A_SENTENCE_KEY = re.compile(
    r"(?i):*(snt|sent|sentence|text|tok|toks|tokens)(?:[-_.](?!id)[a-z]{2,3}(?:[-_][a-z]{2})?)?[:=]?"
)
_A_LITTLE_LIKE_ONE = re.compile(r"(?i)snt|stn|sent|text|tok|utt|src|source")
_SENTENCE_KEYS = ("snt", "tok", "tokens")


def adopt_sentence(record: Record) -> None:
    """Gives a record with no sentence the one under a similar key, such as `::tok-pt`.

    The record gets a warning that names the key. If there are several such keys, or the key is
    only a little like a sentence's, the warning names them and none is read.
    """
    filled = [item for item in record.fields if item.value or item.key not in _SENTENCE_KEYS]
    if any(item.key in _SENTENCE_KEYS for item in filled):
        record.fields = filled  # An empty `::snt` must not hide the tokens.
        return
    others = [item._replace(key=f"::{item.key}") for item in filled if item.value]
    similar = [x for x in others if _LIKE_A_SENTENCE_KEY.fullmatch(x.key)] + record.near_misses
    is_sure = len(similar) == 1
    similar = similar or [x for x in others if " " in x.value and _A_LITTLE_LIKE_ONE.search(x.key)]
    if not similar:
        return
    places = " and ".join(f"{item.key!r} on line {item.line}" for item in similar)
    if not is_sure:
        record.warnings.append(f"no sentence is read from {places}; rename one to ::snt or ::tok")
        return
    key = "tok" if "tok" in similar[0].key.lower() else "snt"
    record.fields = [*filled, Field(similar[0].line, key, similar[0].value)]
    record.warnings.append(f"there is no ::snt or ::tok, so the sentence is read from {places}")


def read_sentence(record: Record) -> str | None:
    """Returns a record's `::snt` or else its joined tokens, or None if it has neither."""
    if snt := record.get("snt"):
        return _without_marks(check_length(snt.value, snt.line))
    tokens = read_tokens(record)
    return None if tokens is None else _without_marks(check_length(" ".join(tokens)))


def read_tokens(record: Record) -> list[str] | None:
    """Returns the tokens that a record's alignments count, with any parser's marks.

    They come from `::tok`, from a JSON list under `::tokens`, or from a `::snt` that has marks.
    Otherwise the result is None.
    """
    listed, snt = record.get("tokens"), record.get("snt")
    marked = snt if snt and not listed and _MARK.search(snt.value) else None
    if tok := record.get("tok") or marked:
        return re.findall(r"[^ \t]+", tok.value)
    if not listed:
        return None
    try:
        tokens = json.loads(listed.value)
    except (ValueError, RecursionError):
        tokens = None
    if not isinstance(tokens, list) or not all(isinstance(token, str) for token in tokens):
        raise RecordError("::tokens must be a JSON list of strings", listed.line)
    return tokens


def _without_marks(sentence: str) -> str:
    return _MARK.sub("", sentence).strip(" \t") if _MARK.search(sentence) else sentence
