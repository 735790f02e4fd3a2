"""`amrjax check`: every problem in a file, with a summary for people or each graph as JSON."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from amrjax.cli.summary import Summary
from amrjax.errors import AmrjaxError, InputError
from amrjax.graphs.formats import kind_by_name, parse_graphs
from amrjax.graphs.lines import read_lines
from amrjax.graphs.parallel import Side, match, read_sentences
from amrjax.graphs.reading import Entry
from amrjax.settings import GraphKind
from amrjax.spool import Spool


class Problem(NamedTuple):
    file: str
    line: int | None
    severity: str
    message: str


def check(
    path: str,
    source: str | None,
    target: str | None,
    kind: GraphKind | None,
    model: str | None,
    as_json: bool,
) -> bool:
    """Whether there is no error."""
    if target and not source:
        raise AmrjaxError("--target needs --source")
    summary = Summary(model)
    kind = kind or summary.model_kind or kind_by_name(path)
    items = parse_graphs(read_lines(path), path, kind, aligned=not source)
    if source:
        translations = read_sentences(target) if target else None
        items = match(read_sentences(source), translations, Side(path, "graphs", items))
    problems = _problems(items, path, summary, as_json)
    if as_json:
        print('{"graphs": [', end="")
        kept = Spool(problems)
        print('\n], "problems": [', end="")
        for index, problem in enumerate(kept):
            _print_element(problem._asdict(), index)
        print("\n]}", flush=True)
    else:
        for file, line, severity, message in problems:
            print(InputError(file, line, f"{severity}: {message}"))
        print(*summary.lines(), sep="\n", flush=True)
    return not summary.errors


def _problems(
    items: Iterable[Entry | InputError], path: str, summary: Summary, print_graphs: bool
) -> Iterator[Problem]:
    for item in _to_the_end(items, path):
        item = summary.add(item)
        if isinstance(item, InputError):
            yield Problem(item.path, item.line, "error", item.cause)
            continue
        yield from (Problem(item.path, item.line, "warning", x) for x in item.example.warnings)
        if print_graphs:
            _print_element(_as_read(item), summary.graphs - 1)


def _to_the_end(items: Iterable[Entry | InputError], path: str) -> Iterator[Entry | InputError]:
    """With a last error for a fault of a whole file."""
    empty = True
    try:
        for item in items:
            empty = False
            yield item
        if empty:
            yield InputError(path, None, "there is no graph in it")
    except InputError as error:
        yield error


def _as_read(entry: Entry) -> dict[str, Any]:
    example = entry.example
    assert example.graph is not None
    return {
        "line": entry.line,
        "sentence": example.target if example.source is None else example.source,
        "placeholder": entry.placeholder,
        "nodes": example.graph.nodes,
        "edges": [edge[:3] for edge in example.graph.edges],
        "alignments": example.links or (),
    }


def _print_element(element: dict[str, Any], index: int) -> None:
    print(",\n" if index else "\n", json.dumps(element, ensure_ascii=False), sep="", end="")
