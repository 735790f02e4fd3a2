"""The dataset `open_amr`: English sentences with AMR graphs, pooled from public corpora."""

import functools
import heapq
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from amrjax.config.data import DataSettings
from amrjax.datasets.amr_corpora import LittlePrince, Qald9
from amrjax.datasets.builder import Builder
from amrjax.datasets.downloads import Download, fetch
from amrjax.english.natural_text import is_headline, natural, spelling_key
from amrjax.english.parser_errors import contradicts_its_graph
from amrjax.english.tokens import tokenise
from amrjax.formats.entries import Entry, raise_first_error, require_sentence
from amrjax.formats.penman_file import read_penman
from amrjax.graphs.example import Example
from amrjax.runtime.cache import content_key
from amrjax.runtime.errors import InputError

SILVER_DOMAINS = ("sts:", "news:", "arguments:", "speeches:")
"""The starts of the ids of the graphs that a parser made."""
_SILVER_DEV_SIZE = 40  # For each domain whose graphs are a parser's.
_DUMMY_SENTENCE = re.compile(r"#\d String|sentence_\d")


class Domain(NamedTuple):
    """One source corpus's examples for each split.

    `unused` lists dev and test examples that must stay out of training even if no split has them.
    """

    train: list[Entry]
    dev: list[Entry]
    test: Sequence[Entry] = ()
    unused: Sequence[Entry] = ()


class OpenAmr(Builder):
    """Pools public AMR corpora, removing duplicates and cleaning the text into ordinary English.

    An example's id starts with its domain, as in `wiser:batch01.0`. Gold graphs come first.
    """

    LISTS: tuple[str, ...] = ("open_amr_files.json",)

    def __init__(self, data: DataSettings, local_files: Sequence[str] = ()) -> None:
        lists = (json.loads(Path(__file__).with_name(x).read_bytes()) for x in self.LISTS)
        listed = {name: x for own in lists for name, x in own.items()}
        downloads = {name: Download(**x, saved_as=Path(name).name) for name, x in listed.items()}
        downloads |= {
            "little_prince": LittlePrince.BANK,
            "qald9/train": Qald9.TRAIN,
            "qald9/test": Qald9.TEST,
        }
        paths = fetch(list(downloads.values()), data.manual_dir)
        self._paths = dict(zip(downloads, paths, strict=True))
        super().__init__({split: [*paths, *local_files] for split in ("train", "dev", "test")})

    def read(self, split: str) -> Iterator[Entry]:
        domains = self._domains.values()
        if split != "train":
            yield from (entry for domain in domains for entry in getattr(domain, split))
            return
        seen = {
            key_of(x) for domain in domains for x in (*domain.dev, *domain.test, *domain.unused)
        }
        for entry in (entry for domain in domains for entry in domain.train):
            if (key := key_of(entry)) and key not in seen:
                seen.add(key)
                yield entry

    @functools.cached_property
    def _domains(self) -> dict[str, Domain]:
        prince = self._gold("little_prince", tokenised=True)
        wiser, questions = self._gold("wiser/", tokenised=True), self._gold("qald9/train")
        bio_train, bio_dev, bio_test = (
            self._gold(f"bio/amr-release-{x}") for x in ("training", "dev", "test")
        )
        in_split = [
            [prince[n - 1] for n in LittlePrince.SENTENCES[x]] for x in ("train", "dev", "test")
        ]
        return {
            "little_prince": Domain(*in_split),
            "qald9": Domain(questions, questions[::8], self._gold("qald9/test")),
            "wiser": Domain(wiser[:700], wiser[700:800], wiser[800:]),
            "bio": Domain(bio_train, bio_dev[::10], bio_test[::5], bio_dev + bio_test),
            "sts": self._silver("bamboo/sts", "sts"),
            "news": self._silver("bamboo/para", "news"),
            "arguments": self._silver("arguments/", "arguments"),
            "speeches": self._silver("soteu/", "speeches", tokenised=True),
        }

    def _gold(self, prefix: str, tokenised: bool = False) -> list[Entry]:
        items = list(self._items(prefix))
        if prefix.endswith("training") and isinstance(items[-1], InputError):
            items.pop()  # Bio's training file is published with its last record cut short.
        return [
            naturalised(x, prefix.partition("/")[0], tokenised) for x in raise_first_error(items)
        ]

    def _silver(self, prefix: str, domain: str, tokenised: bool = False) -> Domain:
        """Reads a corpus of automatically parsed graphs, and sets a few aside as dev data.

        Failed parses, placeholder sentences and headlines are left out. Training also leaves out
        graphs with a wrong name or number.
        """
        entries: dict[str, Entry] = {}
        for item in self._items(prefix):
            if isinstance(item, Entry) and not item.example.warnings:
                entry = naturalised(item, domain, tokenised)
                graph, text = entry.example.graph, entry.example.target or ""
                is_dummy = _DUMMY_SENTENCE.fullmatch(item.example.target or "")
                if graph and not is_dummy and not is_headline(text, graph):
                    entries.setdefault(key_of(entry), entry)
        dev = heapq.nsmallest(_SILVER_DEV_SIZE, entries, key=content_key)
        train = [x for x in entries.values() if not contradicts_its_graph(x.example)]
        return Domain(train, [entries[key] for key in dev])

    def _items(self, prefix: str) -> Iterator[Entry | InputError]:
        for path in (path for name, path in self._paths.items() if name.startswith(prefix)):
            yield from map(require_sentence, read_penman(path))


def naturalised(entry: Entry, domain: str, tokenised: bool | None) -> Entry:
    """Puts an entry in a domain, and cleans its sentence unless `tokenised` is None."""
    name, graph, text = entry.example.id, entry.example.graph, entry.example.target
    assert graph is not None and text is not None
    text = text if tokenised is None else natural(text, graph, tokenised=tokenised)
    return Entry(
        entry.path,
        entry.line,
        Example(f"{domain}:{name}", graph, target=text, tokens=tokenise(text)),
    )


def key_of(entry: Entry) -> str:
    """Returns what all spellings of an entry's sentence have in common."""
    return spelling_key(entry.example.target or "")
