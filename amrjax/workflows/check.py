"""Reads a file of graphs to its end, collecting every problem in it."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from amrjax.config.data import FileLayout, GraphKind
from amrjax.formats.alignments import add_alignments
from amrjax.formats.entries import Entry
from amrjax.formats.kinds import FORMATS, kind_from_suffix, read_graphs
from amrjax.formats.parallel import ParallelFile, read_sentences, zip_parallel
from amrjax.formats.penman_file import layout_of
from amrjax.formats.sentences import PARSER_MARKS, read_tokens
from amrjax.runtime.errors import AmrjaxError, InputError
from amrjax.workflows.corpus_summary import CorpusSummary


class Problem(NamedTuple):
    """An error or a warning, with its file and line. A problem with a whole file has no line."""

    file: str
    line: int | None
    severity: str
    message: str


def check_file(
    path: str,
    source: str | None,
    target: str | None,
    kind: GraphKind | None,
    layout: FileLayout,
    summary: CorpusSummary,
) -> Iterator[Entry | Problem]:
    """Checks a file of graphs, and yields each problem and each valid example in file order.

    It also counts them in `summary`. `source` and `target` are optional parallel files of
    sentences.
    """
    if target and not source:
        raise AmrjaxError("--target needs --source")
    kind = kind or summary.model_kind or kind_from_suffix(path)
    if summary.frames:
        _require_amr(path, kind, layout)
    items = read_graphs(path, kind, layout, annotate=None if source else add_alignments)
    if source:
        translations = read_sentences(target) if target else None
        items = zip_parallel(
            read_sentences(source), translations, ParallelFile(path, "graphs", items)
        )
    return _with_problems(map(summary.add, _with_file_errors(items, path)))


def _require_amr(path: str, kind: GraphKind, layout: FileLayout) -> None:
    """Raises an error unless a file holds AMR, since other graphs have other frames and roles."""
    if kind != "amr" or layout_of(path, layout).kind == "umr":
        read_as = "UMR graphs" if kind == "amr" else FORMATS[kind].description
        cause = f"--frames checks only AMR graphs in PENMAN, and this is read as {read_as}"
        raise InputError(path, None, cause)


def _with_problems(items: Iterable[Entry | InputError]) -> Iterator[Entry | Problem]:
    for item in items:
        if isinstance(item, InputError):
            yield Problem(item.path, item.line, "error", item.cause)
        else:
            yield from (Problem(item.path, item.line, "warning", x) for x in item.example.warnings)
            yield item


def _with_file_errors(
    items: Iterable[Entry | InputError], path: str
) -> Iterator[Entry | InputError]:
    """Yields a file's examples and errors, then one more error if it is empty or unreadable."""
    empty = True
    try:
        for item in items:
            empty = False
            yield item
        if empty:
            yield InputError(path, None, "there is no graph in it")
    except InputError as error:
        yield error


def describe_entry(entry: Entry) -> dict[str, Any]:
    """Returns a parsed graph and its sentence as the dict that `check --json` prints."""
    example = entry.example
    assert example.graph is not None
    written = (entry.record and read_tokens(entry.record)) or example.words()
    kept = [n for n, word in enumerate(written) if word not in PARSER_MARKS]
    positions = {token: position for position, token in enumerate(kept)}
    return {
        "line": entry.line,
        "sentence": example.target if example.source is None else example.source,
        "placeholder": entry.placeholder,
        "nodes": example.graph.nodes,
        "edges": [edge[:3] for edge in example.graph.edges],
        "tokens": [written[n] for n in kept],
        "alignments": [(positions[t], node) for t, node in example.links or () if t in positions],
    }
