"""The dataset `open_amr_wide`: `open_amr`, with long web sentences and rarer constructions."""

import dataclasses
import functools
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from amrjax.config.data import DataSettings
from amrjax.datasets import nested, open_amr
from amrjax.datasets.open_amr import Domain, OpenAmr, key_of, naturalised
from amrjax.english.aligner import Aligner
from amrjax.english.omissions import expected_content, match_strings
from amrjax.english.parser_errors import contradicts_its_graph, miscounts_negations
from amrjax.english.value_checks import check_values
from amrjax.formats.entries import Entry, raise_first_error, require_sentence
from amrjax.formats.lines import string_lines
from amrjax.formats.listing import list_files
from amrjax.formats.penman_file import parse_penman, read_penman
from amrjax.graphs.differences import word_triples
from amrjax.graphs.graph import Graph
from amrjax.runtime.errors import InputError

SILVER_DOMAINS = (*open_amr.SILVER_DOMAINS, "web:", "everyday:", "silver:")
"""The starts of the ids of the graphs that a parser made."""
_WRITTEN = sorted(nested.WORDS.parent.glob("*.amr"))
_NESTED_PAIRS = 2_400
_LEAST_AGREEMENT = 0.6  # The F1 of two parsers' triples between words. A quarter of pairs is lower.
_GLOSS = re.compile(r"[\[\]]|\.\.\.|\([a-z ,'-]{4,}\)")


class OpenAmrWide(OpenAmr):
    """Adds web text, everyday sentences, AMR's guidelines and model-labelled pairs to `open_amr`.

    Training also has the pairs of `data.silver`. The dev split has only long real sentences and
    graphs that no parser of ours made.
    """

    LISTS = (*OpenAmr.LISTS, "open_amr_wide_files.json")

    def __init__(self, data: DataSettings) -> None:
        self._silver_files = list_files(data.silver) if data.silver else []
        super().__init__(data, [*map(str, [*_WRITTEN, nested.WORDS]), *self._silver_files])

    def read(self, split: str) -> Iterator[Entry]:
        yield from (x for x in super().read(split) if split != "train" or _is_usable(x))

    @functools.cached_property
    def _domains(self) -> dict[str, Domain]:
        domains = super()._domains
        for name in (x.removesuffix(":") for x in open_amr.SILVER_DOMAINS):
            domains[name] = Domain(domains[name].train, [], unused=domains[name].dev)
        bio_dev, bio_test = (self._gold(f"bio/amr-release-{x}") for x in ("dev", "test"))
        domains["bio"] = domains["bio"]._replace(
            train=domains["bio"].train + bio_dev, unused=bio_test
        )
        written = [_of_files([str(path)], "written") for path in _WRITTEN]
        return {
            "isi": Domain([*self._guidelines()], []),
            "written": Domain(
                [x for own in written for x in own], [x for own in written for x in own[::20]]
            ),
            "nested": Domain(
                [*_of_pairs(nested.nested_pairs(_NESTED_PAIRS), str(nested.WORDS), "nested")], []
            ),
            "web": self._web(),
            **domains,
            "everyday": Domain([*self._everyday()], []),
            "silver": Domain(_of_files(self._silver_files, "silver"), []),
        }

    def _web(self) -> Domain:
        """Returns AMRBART's parses. Training has those that amrlib's parser mostly agrees with."""
        second = {key_of(x): _graph(x) for x in self._items("web/amrlib") if isinstance(x, Entry)}
        train, dev, test = [], dict[str, Entry](), dict[str, Entry]()
        for name in (x for x in self._paths if x.startswith("web/post_")):
            for n, item in enumerate(self._items(name)):
                if not isinstance(item, Entry) or item.placeholder:
                    continue
                example = dataclasses.replace(item.example, id=f"{Path(name).stem}.{n + 1}")
                entry = naturalised(dataclasses.replace(item, example=example), "web", False)
                if n % 5 == 0:
                    (dev if n % 10 else test).setdefault(key_of(item), entry)
                elif _agree(_graph(item), second.get(key_of(item))):
                    train += [entry] * (not contradicts_its_graph(entry.example))
        return Domain(train, [x for key, x in dev.items() if key not in test], [*test.values()])

    def _everyday(self) -> Iterator[Entry]:
        for name, path in self._paths.items():
            rows = json.loads(Path(path).read_bytes()) if name.startswith("everyday/") else {}
            pairs = (pair for row in rows.values() for pair in zip(row[:2], row[2:], strict=True))
            entries = _of_pairs(
                ((text, x.partition("\n")[2]) for text, x in pairs), path, "everyday"
            )
            yield from (x for x in entries if not contradicts_its_graph(x.example))

    def _guidelines(self) -> Iterator[Entry]:
        """Yields the examples that have no gloss, and whose sentence has most of their graph."""
        for name, path in self._paths.items():
            text = Path(path).read_text("utf-8") if name.startswith("isi/") else ""
            records = [
                x for x in re.split(r"\n(?=# ::id )", text) if re.match(r"# ::id (isi_|\d)", x)
            ]
            pairs = (
                (sentence, re.sub(r"(?m)^#.*", "", record).strip())
                for record in records
                if "dict" not in name or record.startswith("# ::id isi_")
                for sentence in re.findall(r"(?m)^# ::snt (.+)", record)
                if not _GLOSS.search(sentence)
            )
            for entry in _of_pairs(pairs, path, "isi"):
                missing = match_strings(_graph(entry), entry.example.words(), Aligner()).missing
                if 2 * len(missing) <= len(expected_content(_graph(entry))):
                    yield entry


def _of_pairs(pairs: Iterable[tuple[str, str]], path: str, domain: str) -> Iterator[Entry]:
    """Yields an entry for each sentence whose graph can be read."""
    for number, (sentence, graph) in enumerate(pairs, 1):
        record = f"# ::id {Path(path).stem}.{number}\n# ::snt {sentence}\n{graph}\n"
        try:
            items = list(parse_penman(string_lines(record, path), path))
        except InputError:
            continue
        if len(items) == 1 and isinstance(items[0], Entry) and not items[0].example.warnings:
            yield naturalised(items[0], domain, False)


def _of_files(paths: list[str], domain: str) -> list[Entry]:
    items = (require_sentence(x) for path in paths for x in read_penman(path, bulk=True))
    return [naturalised(x, domain, None) for x in raise_first_error(items)]


def _is_usable(entry: Entry) -> bool:
    """Returns false if another parser's graph and its sentence differ in a value or a negation."""
    example = entry.example
    if not example.id.startswith(SILVER_DOMAINS) or example.id.startswith("silver:"):
        return True
    return not check_values(_graph(entry), example.target or "") and not miscounts_negations(
        example
    )


def _agree(graph: Graph, other: Graph | None) -> bool:
    if other is None:
        return False
    ours, theirs = word_triples(graph), word_triples(other)
    return 2 * (ours & theirs).total() >= _LEAST_AGREEMENT * (ours + theirs).total()


def _graph(entry: Entry) -> Graph:
    assert entry.example.graph is not None
    return entry.example.graph
