"""Cleans a corpus's sentences into ordinary written English, for use as training targets."""

import functools
import html
import re
from collections.abc import Callable

import sacremoses
from anyascii import anyascii

from amrjax.graphs.graph import Graph

_TAG = re.compile(r"</?[a-z][\w-]*(?: [^<>]*)?/?>")
_RAISED_WORD = re.compile(r"(?<=\w)(?=<su[bp]>[A-Za-z]\w\w)|(?<=</i>)(?=<su[bp]>[A-Za-z]\w)")
_CSV_FIELD = re.compile(r'"((?:[^"]|"")*)"')
_CLITIC = re.compile(r" (n't|'(?:s|m|d|re|ve|ll))\b", re.IGNORECASE)
_PLAIN_QUOTES = str.maketrans("“”‘’", "\"\"''")
_STRAY_SINGLE_QUOTE = re.compile(r"(?:^|(?<= ))'(?= |$)")
# Only contractions that spell no other word are mended, so `its`, `ill` and `lets` stay.
_LOST_APOSTROPHE = re.compile(
    r"""(?<![\w-]) (?: (?i:(that|what|there))(s) | ([Ii])(m|ve) | (?i:(you|they))(re|ve|ll)
        | (?i:((?:do|does|did|is|are|was|were|has|have|ca|wo|could|should|would)n)) [ ]? (t)
        | (?i:(I|you|we|they)) [ ] (m|re|ve|ll|d) | (?i:(it|that|what|there|he|she|let)) [ ] (s)
    ) (?=[ ,?!]|\.?$)""",
    re.VERBOSE,
)
_HEADLINE_WORDS = 3


def natural(text: str, graph: Graph, *, tokenised: bool = False) -> str:
    """Returns a sentence without markup or unmatched quotation marks, cased and punctuated."""
    text = html.unescape(_TAG.sub("", _RAISED_WORD.sub(" ", text))).translate(_PLAIN_QUOTES)
    if field := _CSV_FIELD.fullmatch(text):
        text = field[1].replace('""', '"')
    # A graph does not show whether its whole sentence was quoted, so a model cannot learn that.
    if text.count('"') % 2 or re.fullmatch(r'"[^"]*"\W*', text):
        text = text.replace('"', " " * tokenised)
    text = " ".join(text.split())
    if tokenised:
        text = _detokenise(text)
    text = _LOST_APOSTROPHE.sub(lambda found: "'".join(filter(None, found.groups())), text)
    text = re.sub(r"(?<=[!?])\.$", "", text).replace(" - -", " -")
    return _with_capital_and_stop(re.sub(r" +([.,;:?!])(?= |$)", r"\1", text), graph)


def is_headline(text: str, graph: Graph) -> bool:
    """Returns whether most of the longer words are capitalised although they are not names."""
    names = {word for node in graph.literals for word in graph.nodes[node].split()}
    words = [x for x in re.findall(r"[^\W\d_]{4,}", text)[1:] if x not in names]
    capitalised = sum(word[0].isupper() for word in words)
    return capitalised >= _HEADLINE_WORDS and capitalised > len(words) / 2


def spelling_key(text: str) -> str:
    """Returns a sentence's lower-cased letters and digits, as a key for finding duplicates."""
    return re.sub(r"[^a-z0-9]", "", anyascii(html.unescape(_TAG.sub("", text))).lower())


def _detokenise(text: str) -> str:
    text = re.sub(r"(?<=s) '(?= [a-z])", "'", _CLITIC.sub(r"\1", text))  # A plural's possessive.
    text = re.sub(r"(?<=\w) - (?=\w)", "-", _STRAY_SINGLE_QUOTE.sub("", text))
    return _moses_detokeniser()(text.split())


@functools.cache
def _moses_detokeniser() -> Callable[[list[str]], str]:
    return functools.partial(sacremoses.MosesDetokenizer("en").detokenize, unescape=False)


def _with_capital_and_stop(text: str, graph: Graph) -> str:
    text = re.sub(r"(?<![^ ])i(?=[ ']|$)", "I", text.rstrip(",;: "))
    # A first word such as `p53` or `mRNA` is a name, and keeps its case.
    if (first := re.match(r"[a-z']+\b(?![\d-])", text)) and first[0] not in map(
        graph.word, graph.literals
    ):
        text = text[0].upper() + text[1:]
    if text[-1:].isalnum():
        text += "?" if "amr-unknown" in graph.nodes else "."
    return text
