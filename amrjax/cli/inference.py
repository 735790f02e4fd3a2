"""The commands that run models: `generate`, `translate`, `parse` and `rewrite`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from amrjax.cli import printing
from amrjax.cli.options import (
    FileKind,
    GraphColumn,
    GraphFile,
    ModelPath,
    SentenceColumn,
    SentenceKind,
    file_option,
)
from amrjax.config.data import Container, FileLayout
from amrjax.config.search import MAX_BEAM, MAX_NO_REPEAT
from amrjax.config.search_options import SearchOptions
from amrjax.english.values import DateOrder
from amrjax.formats.inputs import FileInputs
from amrjax.formats.lines import STDIN
from amrjax.pipelines.generator import Generator
from amrjax.pipelines.json_objects import parse_object, rewriting_object, sentence_object
from amrjax.pipelines.parser import Parser
from amrjax.pipelines.rewriting.rewriter import Rewriter
from amrjax.pipelines.translator import Translator
from amrjax.storage.catalogue import GENERATOR, PARSER

app = typer.Typer()

AnyKind = Container | Literal["text"] | None
Format = Annotated[Literal["text", "jsonl"], Option(help="jsonl adds ids, scores and warnings.")]
Beam = Annotated[int | None, Option(min=1, max=MAX_BEAM, help="By default, the model's own.")]
Nbest = Annotated[int, Option(min=1, max=MAX_BEAM, help="Outputs to write for each input.")]
NoRepeat = Annotated[
    int | None,
    Option(min=0, max=MAX_NO_REPEAT, help="Write no n-gram of this many subwords twice."),
]
SentenceFile = Annotated[
    str, file_option("Lines of text, a table or JSON; standard input by default.", "--input")
]
OnError = Annotated[
    Literal["stop", "skip"],
    Option(help="skip also goes on past a malformed graph, and exits with status 0."),
]


@app.command()
def generate(
    model: ModelPath = GENERATOR,
    path: GraphFile = STDIN,
    format: Format = "text",
    beam: Beam = None,
    nbest: Nbest = 1,
    no_repeat: NoRepeat = None,
    require_names: Annotated[
        bool | None, Option(help="Search again until every name and number is in.")
    ] = None,
    rerank: Annotated[bool | None, Option(help="Prefer sentences that drop less.")] = None,
    round_trip: Annotated[
        bool, Option("--round-trip", help="Prefer sentences whose parse is like the graph.")
    ] = False,
    parser: Annotated[
        str | None, Option(metavar="MODEL", help="Turns on --round-trip, with this parser.")
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="JSON lines with alignment, arcs and what seems wrong.")
    ] = False,
    on_error: OnError = "stop",
    kind: FileKind = None,
    graph_column: GraphColumn = "",
) -> None:
    """Write a sentence for each AMR graph. Flags override the model's search settings."""
    options, skip = SearchOptions(beam, no_repeat, require_names, rerank), on_error == "skip"
    parser = parser or (PARSER if round_trip else None)
    generator = Generator(model, options, nbest, parser, explain)
    items = generator.read(FileInputs(path, FileLayout(kind, graph_column)))
    formatter = (
        printing.as_json(sentence_object)
        if explain or format == "jsonl"
        else printing.sentence_lines
    )
    printing.print_results(generator.run(items, skip), formatter, nbest, path, skip)


@app.command()
def translate(
    model: ModelPath,
    path: SentenceFile = STDIN,
    graphs: Annotated[
        str | None, file_option("A graph a sentence. Without it, English is parsed.")
    ] = None,
    parser: Annotated[
        str | None, Option(metavar="MODEL", help="Parses in place of the built-in parser.")
    ] = None,
    format: Format = "text",
    beam: Beam = None,
    nbest: Nbest = 1,
    no_repeat: NoRepeat = None,
    on_error: OnError = "stop",
    kind: Annotated[
        Literal["text", "amr", "json", "jsonl", "csv", "tsv", "umr"] | None,
        Option(help="The kind of --graphs or, without it, of --input. By default the suffix says."),
    ] = None,
    input_kind: SentenceKind = None,
    graph_column: GraphColumn = "",
    sentence_column: SentenceColumn = "",
) -> None:
    """Translate each sentence."""
    translator = Translator(model, SearchOptions(beam, no_repeat), nbest, parser)
    files = _translation_files(path, graphs, kind, input_kind, graph_column, sentence_column)
    items, skip = translator.read(*files), on_error == "skip"
    formatter = printing.as_json(sentence_object) if format == "jsonl" else printing.sentence_lines
    printing.print_results(translator.run(items, skip), formatter, nbest, path, skip)


@app.command()
def parse(
    model: ModelPath = PARSER,
    path: SentenceFile = STDIN,
    format: Annotated[
        Literal["penman", "jsonl", "relations"],
        Option(help="jsonl has a JSON object for each, and relations a row of CSV for each edge."),
    ] = "penman",
    beam: Beam = None,
    nbest: Nbest = 1,
    on_error: OnError = "stop",
    kind: SentenceKind = None,
    sentence_column: SentenceColumn = "",
    split: Annotated[
        bool, Option("--split", help="Write a record for each sentence, and not for each line.")
    ] = False,
    date_order: Annotated[
        DateOrder, Option(help="How to read 03/04/2031, if no other date shows.")
    ] = "month_first",
) -> None:
    """Write an AMR graph for each line of English."""
    if format == "relations" and nbest > 1:
        raise typer.BadParameter("--format relations has only the best graph", param_hint="--nbest")
    parser, skip = Parser(model, SearchOptions(beam), nbest, date_order), on_error == "skip"
    items = parser.read(_sentence_file(path, kind, sentence_column), split)
    formatter, header = {
        "penman": (printing.parse_records, ""),
        "jsonl": (printing.as_json(parse_object), ""),
        "relations": (printing.relation_rows, printing.RELATIONS_HEADER),
    }[format]
    printing.print_results(parser.run(items, skip), formatter, nbest, path, skip, header)


@app.command()
def rewrite(
    edit: Annotated[
        Literal["paraphrase", "negate", "swap"], Option(help="What to do to the meaning.")
    ],
    path: SentenceFile = STDIN,
    nbest: Nbest = 1,
    format: Annotated[
        Literal["text", "jsonl"], Option(help="jsonl adds the graph, and why a line is empty.")
    ] = "text",
    model: ModelPath = GENERATOR,
    parser: ModelPath = PARSER,
    on_error: OnError = "stop",
    kind: SentenceKind = None,
    sentence_column: SentenceColumn = "",
) -> None:
    """Parse each sentence, edit its graph, generate from it, and check the result."""
    rewriter, skip = Rewriter(model, parser, edit, nbest), on_error == "skip"
    items = rewriter.read(_sentence_file(path, kind, sentence_column))
    formatter = printing.as_json(rewriting_object) if format == "jsonl" else printing.sentence_lines
    printing.print_results(rewriter.run(items, skip), formatter, nbest, path, skip)


def _sentence_file(path: str, kind: AnyKind, column: str) -> FileInputs:
    return FileInputs(path, FileLayout(kind, sentence_column=column))


def _translation_files(
    path: str,
    graphs: str | None,
    kind: AnyKind,
    input_kind: AnyKind,
    graph_column: str,
    sentence_column: str,
) -> tuple[FileInputs, FileInputs | None]:
    """Returns the file of sentences, and any file of graphs.

    `kind` describes the graphs. It describes the sentences if they are in the same table, if no
    graphs are given, or if it is `text`.
    """
    is_one_table = graphs is not None and Path(graphs).resolve() == Path(path).resolve()
    if graphs is None or is_one_table or kind == "text":
        input_kind = input_kind or kind
    sentences = _sentence_file(path, input_kind, sentence_column)
    if graphs is None:
        return sentences, None
    if is_one_table:
        return sentences, FileInputs(graphs, sentences.layout._replace(graph_column=graph_column))
    return sentences, FileInputs(graphs, FileLayout(None if kind == "text" else kind, graph_column))
