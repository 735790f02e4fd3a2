"""Tokenisation into character spans, which leaves the sentence itself unchanged."""

import difflib
import re
import unicodedata
from collections.abc import Sequence

from amrjax.graphs.example import Span

_CHUNK = re.compile(r"[^ \t]+")  # A no-break space is part of its token.
_ALREADY_TOKENISED = re.compile(r""" [.!?,;:"]+$| [,;] """)
_WORD_SPACE = re.compile(r"(?<!\d)\s|\s(?!\d)")  # Between digits, a no-break space joins them.
_PUNCTUATION = r"""\.{2,}|-{2,}|[.,;:!?"'()\[\]{}“”‘’«»…—%$€£]"""
_TOKEN = re.compile(
    rf"""
      (?:[^\W\d_]\.){{2,}} | \b(?:Mrs?|Ms|Dr|St|Prof|Jr|vs)\.  # abbreviations
    | n['’]t\b | ['’](?:s|m|d|re|ve|ll)\b                      # clitics
    | \w+?(?=n['’]t\b)
    | \w+://[^ \t]*[\w/]                                       # addresses
    | -?\w+(?:(?:[-./&@\u00a0\u202f]|(?<=\d)[,:](?=\d)|['’](?!(?:s|m|d|re|ve|ll)\b))\w+)*
    | {_PUNCTUATION} | [^ \t]
    """,
    re.VERBOSE | re.IGNORECASE,
)


def split(sentence: str) -> tuple[Span, ...]:
    """Returns the spans of the tokens between spaces and tabs."""
    return tuple(match.span() for match in _CHUNK.finditer(sentence))


def tokenise(sentence: str) -> tuple[Span, ...]:
    """Returns the spans of an English sentence's words, clitics and punctuation.

    A sentence that is already tokenised keeps its tokens.
    """
    sentence = _WORD_SPACE.sub(" ", sentence)
    if not sentence.isascii():  # `re` does not count a combining mark as a word character.
        sentence = "".join("a" if unicodedata.category(c)[0] == "M" else c for c in sentence)
    if _ALREADY_TOKENISED.search(sentence) and not re.search(r"\w, ", sentence):
        return split(sentence)
    return tuple(match.span() for match in _TOKEN.finditer(sentence))


def words_of(sentence: str) -> list[str]:
    """Returns the text of each token that `tokenise` finds."""
    return [sentence[start:end] for start, end in tokenise(sentence)]


def locate(tokens: Sequence[str], sentence: str) -> tuple[Span, ...]:
    """Returns the span in the sentence of each token from another tokeniser.

    A token that is not in the sentence gets an empty span.
    """
    spans, end = [], 0
    for token in tokens:
        start = sentence.find(token, end)
        if start < 0 or sentence[end:start].strip():
            return _locate_rewritten(tokens, sentence)
        end = start + len(token)
        spans.append((start, end))
    return tuple(spans)


def _locate_rewritten(tokens: Sequence[str], sentence: str) -> tuple[Span, ...]:
    """Locates tokens by fuzzy matching, for tokenisers that change case, quotes or hyphens."""
    token_at = [index for index, token in enumerate(tokens) for _ in token]
    matcher = difflib.SequenceMatcher(
        a=[character.lower() for token in tokens for character in token],
        b=[character.lower() for character in sentence],
        autojunk=len(sentence) > 2_000,  # Exact matching is quadratic.
    )
    offsets: dict[int, list[int]] = {}
    for in_tokens, in_sentence, size in matcher.get_matching_blocks():
        for offset in range(size):
            offsets.setdefault(token_at[in_tokens + offset], []).append(in_sentence + offset)
    spans, end = [], 0
    for index in range(len(tokens)):
        start, end = (offsets[index][0], offsets[index][-1] + 1) if index in offsets else (end, end)
        spans.append((start, end))
    return tuple(spans)
