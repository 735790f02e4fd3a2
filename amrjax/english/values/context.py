"""The words next to a value, which decide between its readings."""

import re

_LONGEST_WORD = 24  # Looking no further keeps the time linear in the sentence's length.
_LAST_WORD = re.compile(r"\b([^\W\d_]+)\s+$")
_NEXT_WORD = re.compile(r"\s+([^\W\d_]+)")


def word_before(text: str, start: int) -> str:
    """Returns the word before `start`, or "" unless only white space lies between them."""
    match = _LAST_WORD.search(text, max(0, start - _LONGEST_WORD), start)
    return match[1] if match else ""


def word_after(text: str, end: int) -> str:
    """Returns the word after `end`, or "" unless only white space lies between them."""
    match = _NEXT_WORD.match(text, end)
    return match[1] if match else ""
