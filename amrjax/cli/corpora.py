"""The commands that work on a corpus: `check`, `align` and `draw`."""

import json
import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from amrjax.cli.options import (
    FileKind,
    GraphColumn,
    GraphFile,
    Json,
    SentenceColumn,
    dash_is_stdin,
    file_option,
)
from amrjax.config.data import FileLayout
from amrjax.formats.inputs import FileInputs
from amrjax.formats.lines import STDIN
from amrjax.runtime.errors import InputError
from amrjax.runtime.spool import Spool
from amrjax.workflows.align import align_file
from amrjax.workflows.check import Problem, check_file, describe_entry
from amrjax.workflows.corpus_summary import CorpusSummary
from amrjax.workflows.draw import draw_file

app = typer.Typer()


@app.command()
def check(
    path: Annotated[
        str, Argument(metavar="FILE", callback=dash_is_stdin, show_default=False)
    ] = STDIN,
    source: Annotated[str | None, file_option("The graphs' sentences, one a line.")] = None,
    target: Annotated[str | None, file_option("Their translations, one a line.")] = None,
    kind: Annotated[
        Literal["amr", "json", "jsonl", "csv", "tsv", "umr", "variable_free", "dep", "srl"] | None,
        Option(help="By default the model's kind of graph, or what the file's suffix says."),
    ] = None,
    model: Annotated[
        str | None, Option(metavar="DIR", help="List the concepts and roles that it never saw.")
    ] = None,
    frames: Annotated[
        bool,
        Option(
            "--frames",
            help="Warn of unknown AMR frames and roles. The frames are those of --model if it has "
            "any, or else the built-in parser's.",
        ),
    ] = False,
    as_json: Json = False,
    graph_column: GraphColumn = "",
    sentence_column: SentenceColumn = "",
) -> None:
    """List every problem in a file of graphs, and summarise it."""
    layout = FileLayout(None, graph_column, sentence_column)
    if kind not in (None, "variable_free", "dep", "srl"):
        kind, layout = "amr", layout._replace(kind=kind)
    summary = CorpusSummary(model, check_frames=frames)
    items = check_file(path, source, target, kind, layout, summary)
    if as_json:
        results = Spool(x if isinstance(x, Problem) else describe_entry(x) for x in items)
        print("{", end="")
        _print_json_list("graphs", (x for x in results if isinstance(x, dict)))
        print(", ", end="")
        _print_json_list("problems", (x._asdict() for x in results if isinstance(x, Problem)))
        print("}", flush=True)
    else:
        for file, line, severity, message in (x for x in items if isinstance(x, Problem)):
            print(InputError(file, line, f"{severity}: {message}"))
        print(*summary.lines(), sep="\n", flush=True)
    if summary.errors:
        raise typer.Exit(1)


@app.command(context_settings={"allow_extra_args": True})
def align(
    context: typer.Context,
    path: GraphFile = STDIN,
    train: Annotated[
        list[str] | None,
        Option(metavar="FILE ...", help="More graphs for the aligner to learn from."),
    ] = None,
    kind: FileKind = None,
    graph_column: GraphColumn = "",
    sentence_column: SentenceColumn = "",
) -> None:
    """Align AMR graphs' nodes with their sentences' words."""
    if context.args and not train:
        context.fail(f"Unexpected argument {context.args[0]}: give it with --input or --train.")
    layout = FileLayout(kind, graph_column, sentence_column)
    for record in align_file(path, [*(train or ()), *context.args], layout):
        print(record, end="\n\n", flush=True)


@app.command()
def draw(
    output: Annotated[Path, Option(metavar="FILE.html|FILE.svg", help="The file to write.")],
    path: GraphFile = STDIN,
    kind: FileKind = None,
    graph_column: GraphColumn = "",
    sentence_column: SentenceColumn = "",
) -> None:
    """Draw AMR graphs. In HTML, pointing at a parse's node lights up its words."""
    count = draw_file(FileInputs(path, FileLayout(kind, graph_column, sentence_column)), output)
    logging.getLogger(__name__).info("Graphs drawn in %s: %d", output, count)


def _print_json_list(name: str, elements: Iterable[Mapping[str, Any]]) -> None:
    """Prints `"name": [...]` as part of a JSON object, streaming the list's elements."""
    print(f'"{name}": [', end="")
    for index, element in enumerate(elements):
        print(",\n" if index else "\n", json.dumps(element, ensure_ascii=False), sep="", end="")
    print("\n]", end="")
