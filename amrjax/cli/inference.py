"""The commands that run models: `generate`, `translate`, `parse` and `rewrite`."""

from typing import Annotated, Literal

import typer
from typer import Option

from amrjax.cli.options import FileKind, GraphColumn, GraphFile, ModelPath, file_option
from amrjax.cli.printing import print_parses, print_predictions, print_rewritings
from amrjax.config.data import FileLayout
from amrjax.config.search import MAX_BEAM, MAX_NO_REPEAT, SearchOptions
from amrjax.formats.lines import STDIN
from amrjax.storage.built_in import GENERATOR, PARSER

app = typer.Typer()

Format = Annotated[Literal["text", "jsonl"], Option(help="jsonl adds ids, scores and warnings.")]
Beam = Annotated[int | None, Option(min=1, max=MAX_BEAM, help="By default, the model's own.")]
Nbest = Annotated[int, Option(min=1, max=MAX_BEAM, help="Outputs to write for each input.")]
NoRepeat = Annotated[
    int | None,
    Option(min=0, max=MAX_NO_REPEAT, help="Write no n-gram of this many subwords twice."),
]
SentenceFile = Annotated[
    str, file_option("A sentence a line; standard input by default.", "--input")
]
OnError = Annotated[
    Literal["stop", "skip"],
    Option(help="skip writes an empty line, or the error as JSON, for a bad record."),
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
    from amrjax.inference.files import predict_file

    options, skip = SearchOptions(beam, no_repeat, require_names, rerank), on_error == "skip"
    items = predict_file(
        "generate",
        model,
        path,
        None,
        options,
        nbest=nbest,
        explain=explain,
        skip=skip,
        layout=FileLayout(kind, graph_column),
        parser=parser,
        round_trip=round_trip or parser is not None,
    )
    print_predictions(items, nbest, explain or format == "jsonl")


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
    kind: FileKind = None,
    graph_column: GraphColumn = "",
) -> None:
    """Translate each sentence."""
    from amrjax.inference.files import predict_file

    options, skip = SearchOptions(beam, no_repeat), on_error == "skip"
    items = predict_file(
        "translate",
        model,
        path,
        graphs,
        options,
        nbest=nbest,
        skip=skip,
        layout=FileLayout(kind, graph_column),
        parser=parser,
    )
    print_predictions(items, nbest, format == "jsonl")


@app.command()
def parse(
    model: ModelPath = PARSER,
    path: SentenceFile = STDIN,
    format: Annotated[
        Literal["penman", "jsonl"], Option(help="jsonl adds scores and warnings.")
    ] = "penman",
    beam: Beam = None,
    nbest: Nbest = 1,
) -> None:
    """Write an AMR graph for each English sentence."""
    from amrjax.inference.files import predict_file

    items = predict_file("parse", model, path, None, SearchOptions(beam), nbest=nbest, skip=True)
    print_parses(items, nbest, format == "jsonl")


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
) -> None:
    """Parse each sentence, edit its graph, generate from it, and check the result."""
    from amrjax.inference.files import rewrite_file

    print_rewritings(rewrite_file(path, edit, model, parser, nbest), nbest, format == "jsonl")
