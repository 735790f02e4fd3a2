"""Aligns a PENMAN file's graphs with their sentences."""

import dataclasses
import itertools
import logging
from collections.abc import Iterator, Sequence

import penman
from penman.tree import Node

from amrjax.config.data import FileLayout
from amrjax.english import tokens
from amrjax.english.aligner import Aligner
from amrjax.formats.alignments import format_isi
from amrjax.formats.amr import split_marker
from amrjax.formats.entries import Entry, log_warnings, raise_first_error, require_sentence
from amrjax.formats.listing import list_files
from amrjax.formats.penman_file import read_penman
from amrjax.formats.sentences import PARSER_MARKS, read_tokens
from amrjax.runtime.spool import Spool

log = logging.getLogger(__name__)
_REPLACED = {"tok", "alignments", "node", "edge", "root"}


def align_file(path: str, train: Sequence[str], layout: FileLayout) -> Iterator[str]:
    """Aligns each graph in a PENMAN file, and yields it as text with `::tok` and `::alignments`.

    The aligner learns its lexicon from this file and from the files in `train`.
    """
    entries = Spool(_read(path, layout))
    files = (file for pattern in train for file in list_files(pattern))
    more = Spool(x.example for file in files for x in _read(file, layout._replace(kind=None)))
    aligner = Aligner.learn(itertools.chain((entry.example for entry in entries), more))
    if not entries:
        log.warning("%s: warning: there is no graph in it", path)
    for entry in entries:
        log_warnings(entry)
        yield _format(entry, aligner)


def _read(path: str, layout: FileLayout) -> Iterator[Entry]:
    """Yields a PENMAN file's examples with their sentences tokenised, ignoring old alignments."""
    for entry in raise_first_error(map(require_sentence, read_penman(path, layout))):
        assert entry.record and entry.example.target is not None
        sentence = entry.example.target
        words = [word for word in read_tokens(entry.record) or () if word not in PARSER_MARKS]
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
