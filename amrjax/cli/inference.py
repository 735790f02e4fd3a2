"""The commands that run models: `generate`, `translate`, `parse` and `rewrite`."""

from typing import Annotated, Any, Literal

import typer
from typer import Option

from amrjax.cli.options import (
    FileKind,
    GraphColumn,
    GraphFile,
    ModelPath,
    SentenceColumn,
    SentenceKind,
    file_option,
)
from amrjax.config.search import MAX_BEAM, MAX_NO_REPEAT
from amrjax.english.values import DateOrder
from amrjax.formats.lines import STDIN
from amrjax.graphs.grammar import Tense
from amrjax.jobs.kinds import GenerateJob, Job, ParseJob, RewriteJob, TranslateJob
from amrjax.jobs.running import run_job
from amrjax.pipelines.rewriting.rewriter import EditName
from amrjax.storage.catalogue import GENERATOR, PARSER

app = typer.Typer()

OutputFile = Annotated[
    str | None, Option(metavar="FILE", help="Write here. After a kill, the same command goes on.")
]
Workers = Annotated[int | None, Option(min=1, help="Answer in this many processes, on Dask.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Or on this Dask cluster.")]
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
    input: GraphFile = STDIN,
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
    tense: Annotated[Tense | None, Option(help="The tense of every main clause.")] = None,
    on_error: OnError = "stop",
    kind: FileKind = None,
    graph_column: GraphColumn = "",
    output: OutputFile = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Write a sentence for each AMR graph. Flags override the model's search settings."""
    _run(GenerateJob, **locals())


@app.command()
def translate(
    model: ModelPath,
    input: SentenceFile = STDIN,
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
    output: OutputFile = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Translate each sentence."""
    _run(TranslateJob, **locals())


@app.command()
def parse(
    model: ModelPath = PARSER,
    input: SentenceFile = STDIN,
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
    output: OutputFile = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Write an AMR graph for each line of English."""
    _run(ParseJob, **locals())


@app.command()
def rewrite(
    edit: Annotated[EditName, Option(help="What to do to the meaning, or the new tense.")],
    input: SentenceFile = STDIN,
    nbest: Nbest = 1,
    format: Annotated[
        Literal["text", "jsonl"], Option(help="jsonl adds the graph, and why a line is empty.")
    ] = "text",
    model: ModelPath = GENERATOR,
    parser: ModelPath = PARSER,
    on_error: OnError = "stop",
    kind: SentenceKind = None,
    sentence_column: SentenceColumn = "",
    output: OutputFile = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Parse each sentence, edit its graph, generate from it, and check the result."""
    _run(RewriteJob, **locals())


def _run(
    kind: type[Job],
    /,
    output: str | None,
    workers: int | None,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Runs a job with a command's flags. The exit status is 1 if an input has no answer."""
    job = kind(**options)
    if run_job(job, output, workers, scheduler).failures and job.on_error == "stop":
        raise typer.Exit(1)
