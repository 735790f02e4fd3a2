"""`amrjax align`: PENMAN in, and PENMAN with `::tok` and ISI `::alignments` out."""

import dataclasses
import itertools
import logging
from collections.abc import Iterator, Sequence

import penman
from penman.tree import Node

from amrjax.graphs import tokens
from amrjax.graphs.aligner.aligner import Aligner
from amrjax.graphs.alignments import format_isi, read_tokens
from amrjax.graphs.amr import split_marker
from amrjax.graphs.reading import Entry, expand, log_warnings, read_penman, strictly, with_sentence
from amrjax.spool import Spool

log = logging.getLogger(__name__)
_REPLACED = {"tok", "alignments", "node", "edge", "root"}


def align(path: str, train: Sequence[str]) -> None:
    entries = Spool(_read(path))
    more = Spool(e.example for pattern in train for file in expand(pattern) for e in _read(file))
    aligner = Aligner.learn(itertools.chain((entry.example for entry in entries), more))
    if not entries:
        log.warning("%s: warning: there is no graph in it", path)
    for entry in entries:
        log_warnings(entry)
        print(_format(entry, aligner), end="\n\n", flush=True)


def _read(path: str) -> Iterator[Entry]:
    """Each example's target is its `::tok` line. Old alignments are not read, sound or not."""
    for entry in strictly(map(with_sentence, read_penman(path, aligned=False))):
        assert entry.record and entry.example.target is not None
        sentence, words = entry.example.target, read_tokens(entry.record)
        line = " ".join(words or (sentence[start:end] for start, end in tokens.tokenise(sentence)))
        line = line.replace("\n", " ").replace("\r", " ")  # A JSON list can hold these.
        example = dataclasses.replace(entry.example, target=line, tokens=tokens.split(line))
        yield dataclasses.replace(entry, example=example)


def _format(entry: Entry, aligner: Aligner) -> str:
    assert entry.record and entry.amr
    links = aligner.align(entry.example).links or ()
    fields = [(key, value) for _, key, value in entry.record.fields if key not in _REPLACED]
    fields += [
        ("tok", " ".join(entry.example.words())),
        ("alignments", format_isi(entry.amr, links)),
    ]
    graph = penman.format(penman.Tree(_without_markers(entry.amr.tree.node)), indent=6)
    return "\n".join([*(f"# ::{key} {value}".rstrip(" ") for key, value in fields), graph])


def _without_markers(node: Node) -> Node:
    variable, branches = node
    plain = []
    for role, value in branches:
        value = _without_markers(value) if isinstance(value, tuple) else split_marker(value)[0]
        plain.append((split_marker(role)[0], value))
    return variable, plain
