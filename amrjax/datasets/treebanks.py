"""The grammar tagger's data: the English Web Treebank (EWT) and the openly licensed part of GUM."""

import re
from pathlib import Path
from typing import NamedTuple

from amrjax.datasets.downloads import Archive, Download, fetch, fetch_archive, read_members
from amrjax.english.natural_text import spelling_key
from amrjax.formats.treebank import TaggedSentence, parse_treebank

EWT = Archive(
    "https://github.com/UniversalDependencies/UD_English-EWT/archive/"
    "15d613d8447b3478787d4c278730a1e48a945efb.tar.gz",
    r"not-to-release/sources/\w+/[^/]+\.conllu",  # The released sentences, one document a file.
    "82697aa1e000f9e47431f8e0b640095c736de676f655e9dbb0f05e5c20cfc3e3",
    "ud-ewt.tar.gz",
)
GUM = Archive(
    "https://github.com/amir-zeldes/gum/archive/72ce5ac14978a324c2fd18d49484e65292cbe316.tar.gz",
    r"dep/GUM_(?:academic|bio|court|interview|news|voyage)_[^/]+\.conllu",
    "dd022f6099cad17beb08f9af6afd01297f0f631082558fe68b1f5b5444352a66",
    "gum.tar.gz",
)
_PARSES_ADDRESS = (
    "https://raw.githubusercontent.com/xiulinyang/relative-amr-eval/"
    "697ececcbe55f2c01cdbe195956c68e8f60307bb/parse_results/amrbart_ewt"
)
_PARSES = {
    "post_oblc.txt": "eb1e6b3fa5c47f49f6c720af867a9f3406ce6fa7cb8de8ccf24fd11558090da8",
    "post_oblrc.txt": "e75dcbc01df8c65b16d076dddf480ce7f6c931961a61e42030d4b9f5ea4e99d9",
    "post_oc.txt": "eae65cc5df18d6153f1c4d61d8a39ecea46d5667ac6ce337e765549ee630536a",
    "post_orc.txt": "9bc741e9fd574672c3bf1819ab81d5ac41c887755228ac8122d31ceb489002a9",
    "post_pc.txt": "f93c7d5548d041193dca2833c5631085fa059c768f3a586f00f078ca6ec9e700",
    "post_sc.txt": "0ff879e760be6a923f6dbdfd59f291b7c009e94016892bc2455ea42aec04b389",
}
"""AMRBART's parses of some sentences of EWT, on which parsers are evaluated."""

Document = list[TaggedSentence]


class TreebankSplits(NamedTuple):
    """The sentences of each split."""

    train: list[TaggedSentence]
    dev: list[TaggedSentence]
    test: list[TaggedSentence]


def treebank_splits(manual_dir: str) -> TreebankSplits:
    """Returns the splits, downloading any file that is not in `manual_dir`."""
    downloads = [Download(f"{_PARSES_ADDRESS}/{name}", sha256) for name, sha256 in _PARSES.items()]
    parses = "\n".join(Path(path).read_text("utf-8") for path in fetch(downloads, manual_dir))
    reserved = re.findall(r"^# ::snt (.*)", parses, re.MULTILINE)
    return split_documents(_documents(EWT, manual_dir), _documents(GUM, manual_dir), reserved)


def split_documents(
    ewt: list[Document], gum: list[Document], reserved: list[str]
) -> TreebankSplits:
    """Takes every tenth document of EWT as test, from the first, and as dev, from the sixth.

    Training has all other sentences, but none that is spelled like a dev, test or `reserved` one.
    """
    test, dev, everything = (
        [sentence for document in documents for sentence in document]
        for documents in (ewt[::10], ewt[5::10], ewt + gum)
    )
    held_out = set(map(spelling_key, [*reserved, *(x.text for x in dev + test)]))
    train = [x for x in everything if spelling_key(x.text) not in held_out]
    return TreebankSplits(train, dev, test)


def _documents(archive: Archive, manual_dir: str) -> list[Document]:
    """Returns an archive's documents, in the order of their paths."""
    files = sorted(read_members(fetch_archive(archive, manual_dir), archive.members))
    return [parse_treebank(content.decode()) for _, content in files]
