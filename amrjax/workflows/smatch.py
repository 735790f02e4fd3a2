"""Scores files of parsed graphs against gold graphs, one at a time or as a comparison."""

import logging
from collections.abc import Iterator, Sequence
from typing import Any

from amrjax.config.data import BY_SUFFIX, FileLayout
from amrjax.evaluation.smatch import SIGNATURE, Parses, compare_parsers, smatch
from amrjax.formats.entries import Entry, log_warnings, raise_first_error
from amrjax.formats.lines import STDIN
from amrjax.formats.listing import list_files
from amrjax.formats.pairing import pair_graphs
from amrjax.formats.parallel import are_different_sentences
from amrjax.formats.penman_file import kind_by_suffix, read_penman
from amrjax.graphs.comparison import compare
from amrjax.graphs.graph import Graph
from amrjax.runtime.errors import InputError

log = logging.getLogger(__name__)


def smatch_files(
    parsed: str, gold: str, seconds: float, layout: FileLayout, gold_column: str = ""
) -> dict[str, Any]:
    """Returns the Smatch of one file of graphs, with its breakdown."""
    entries, references = _read_both(parsed, gold, layout, gold_column)
    scores = smatch(_graphs(entries), _graphs(references), seconds=seconds)
    return scores | {"signatures": {"smatch": SIGNATURE}}


def compare_pairs(
    parsed: str, gold: str, seconds: float, layout: FileLayout, gold_column: str = ""
) -> Iterator[dict[str, Any]]:
    """Yields each pair's id, scores and differences."""
    entries, references = _read_both(parsed, gold, layout, gold_column)
    for entry, ours, theirs in zip(references, _graphs(entries), _graphs(references), strict=True):
        yield {"id": entry.example.id} | compare(ours, theirs, seconds).to_dict()


def _read_both(
    parsed: str, gold: str, layout: FileLayout, gold_column: str
) -> tuple[list[Entry], list[Entry]]:
    """Returns two files' graphs, in pairs.

    If only one of the files has a suffix that names its kind, `layout.kind` is the other's kind.
    """
    _require_one_standard_input([parsed, gold])

    def layout_for(path: str, other: str) -> FileLayout:
        is_for_other = kind_by_suffix(path) and not kind_by_suffix(other)
        return layout._replace(kind=None) if is_for_other else layout

    column = gold_column or layout.graph_column
    references = _read(gold, layout_for(gold, parsed)._replace(graph_column=column))
    return _read_against(parsed, references, layout_for(parsed, gold)), references


def compare_graph_files(systems: Sequence[str], gold: str) -> dict[str, Any]:
    """Scores several parsers' graphs, and tests each parser against the first.

    A system is one file, or a folder or glob with one file for each training seed.
    """
    files = [[STDIN] if name in ("-", STDIN) else list_files(name) for name in systems]
    _require_one_standard_input([gold, *(path for paths in files for path in paths)])
    references = _read(gold)
    runs = ([_graphs(_read_against(path, references)) for path in paths] for paths in files)
    return compare_parsers(list(map(Parses, systems, runs)), _graphs(references))


def _require_one_standard_input(paths: list[str]) -> None:
    if paths.count(STDIN) > 1:
        raise InputError(STDIN, None, "only one of the files can be standard input")


def _read(path: str, layout: FileLayout = BY_SUFFIX) -> list[Entry]:
    if not (entries := list(raise_first_error(read_penman(path, layout)))):
        raise InputError(path, None, "there is no graph in it")
    for entry in entries:
        log_warnings(entry)
    return entries


def _read_against(
    path: str, references: list[Entry], layout: FileLayout = BY_SUFFIX
) -> list[Entry]:
    """Returns a file's graphs, in the order of the gold ones."""
    entries = pair_graphs(_read(path, layout), references)
    for entry, reference in zip(entries, references, strict=True):
        ours, theirs = entry.example.target, reference.example.target
        if ours and theirs and are_different_sentences(ours, theirs):
            place = f"{reference.path}:{reference.line}"
            cause = f"the graph is of {ours[:80]!r}, but {place} is of {theirs[:80]!r}"
            log.warning("%s:%d: warning: %s; the files may be out of step", path, entry.line, cause)
            break
    return entries


def _graphs(entries: list[Entry]) -> list[Graph]:
    return [entry.example.graph for entry in entries if entry.example.graph]
