"""The plain English that self-training parses: web text, Wikipedia, Tatoeba and PropBank."""

import re
from collections.abc import Iterator
from pathlib import Path

from amrjax.datasets.downloads import Archive, Download, fetch, fetch_archive, read_members
from amrjax.datasets.propbank import PROPBANK
from amrjax.datasets.treebanks import treebank_splits
from amrjax.english.natural_text import natural, spelling_key
from amrjax.english.steering import PlainSentence, Predicate
from amrjax.english.tokens import locate
from amrjax.formats.propbank import read_examples
from amrjax.graphs.graph import Graph

TATOEBA = Archive(
    "https://github.com/facebookresearch/LASER/archive/"
    "74bc6ae7ffb7cba670fe0f428d0ede9f666fb821.tar.gz",
    r"data/tatoeba/v1/tatoeba\.[^/]+\.eng",
    "72a52e15790302c6d079820ddb17bdb35b0ef4669816c70718607f9ad66db36d",
    "tatoeba.tar.gz",
)
_WIKI_SPLIT = (
    "https://raw.githubusercontent.com/google-research-datasets/wiki-split/"
    "80f5bddf42d1a68201b7b107ee4b8d86d82e9fde"
)
_WIKIPEDIA = {
    "tune": "67118f483438fc9f0ba12e63dc37f0eeff8bbad1873157509ced7e3e46582312",
    "validation": "63931ff45b7d95d60480bdcd466d69894fc02a0ec975cab8d0955e9b8cceb922",
}
_FEWEST_WORDS, _MOST_WORDS = 3, 48
_NO_PROSE = re.compile(r"[*\[\]{}<>_|=#~^\\]|::|-[LR][RSC]B-|%\w|/[.?-]|@|http|www\.|[.!?-]{3}")
_NO_GRAPH = Graph((), ())


def plain_sentences(manual_dir: str) -> list[PlainSentence]:
    """Returns each sentence of ordinary prose once. None is in `open_amr_wide`'s web text."""
    sources = {
        "propbank": _propbank(manual_dir),
        "treebanks": ((x.text, None) for x in treebank_splits(manual_dir).train),
        "wikipedia": ((x, None) for x in _wikipedia(manual_dir)),
        "tatoeba": ((x, None) for x in _tatoeba(manual_dir)),
    }
    distinct: dict[str, PlainSentence] = {}
    for source, own in sources.items():
        for number, (text, predicate) in enumerate(own, 1):
            if _FEWEST_WORDS <= len(text.split()) <= _MOST_WORDS and not _NO_PROSE.search(text):
                text = text if predicate else natural(text, _NO_GRAPH)
                sentence = PlainSentence(f"{source}.{number}", text, predicate)
                distinct.setdefault(spelling_key(text), sentence)
    return [*distinct.values()]


def _propbank(manual_dir: str) -> Iterator[tuple[str, Predicate]]:
    for frame, tokens, relation, arguments in read_examples(fetch_archive(PROPBANK, manual_dir)):
        spans = locate(tokens, text := _detokenised(" ".join(tokens)))
        roles = {role: (spans[x[0]][0], spans[x[-1]][1]) for role, x in arguments.items()}
        yield text, Predicate(frame, spans[relation], roles)


def _wikipedia(manual_dir: str) -> Iterator[str]:
    """Yields each long sentence, and the two sentences into which an editor split it."""
    downloads = [
        Download(f"{_WIKI_SPLIT}/{name}.tsv", sha256, f"wiki-split-{name}.tsv")
        for name, sha256 in _WIKIPEDIA.items()
    ]
    for path in fetch(downloads, manual_dir):
        yield from map(_detokenised, re.split(r"[\t\n]|<::::>", Path(path).read_text("utf-8")))


def _tatoeba(manual_dir: str) -> Iterator[str]:
    """Yields every third sentence. These short ones would otherwise be half of the text."""
    for _, content in sorted(read_members(fetch_archive(TATOEBA, manual_dir), TATOEBA.members)):
        yield from content.decode().splitlines()[::3]


def _detokenised(text: str) -> str:
    return natural(re.sub("``|''", '"', text), _NO_GRAPH, tokenised=True)
