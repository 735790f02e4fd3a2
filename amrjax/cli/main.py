"""The commands that train and write. Each imports its own module when run, so `--help` is quick."""

import io
import logging
import sys
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from amrjax.cli import measuring
from amrjax.cli.options import WITH_OVERRIDES, Json, Model, dash_is_stdin, file_option
from amrjax.errors import AmrjaxError
from amrjax.graphs.lines import STDIN
from amrjax.settings import MAX_BEAM, MAX_RUN, Settings

app = typer.Typer(
    help="Text from meaning graphs: AMR-to-text generation, and translation helped by graphs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(measuring.app)


Graphs = Annotated[str, file_option("Graphs in PENMAN; standard input by default.", "--input")]
Format = Annotated[Literal["text", "jsonl"], Option(help="jsonl adds ids, scores and warnings.")]
Beam = Annotated[int | None, Option(min=1, max=MAX_BEAM, help="By default, the model's own.")]
Nbest = Annotated[int, Option(min=1, max=MAX_BEAM, help="Sentences to write for each input.")]
NoRepeat = Annotated[
    int | None,
    Option(min=0, max=MAX_RUN, help="Write no run of this many pieces twice; 0 allows all."),
]
OnError = Annotated[
    Literal["stop", "skip"],
    Option(help="skip writes an empty line, or the error as JSON, for a bad record."),
]


Config = Annotated[
    str, Option(metavar="NAME|FILE", help="A preset or a .py file, then optionally :VARIANT.")
]
Workdir = Annotated[str, Option(metavar="DIR", help="Where the run is kept.")]
LeaveOut = Annotated[
    Literal["stop", "skip"] | None, Option(help="skip leaves bad records out of training.")
]


def _settings(config: str, context: typer.Context, on_error: str | None) -> Settings:
    from amrjax.config import resolve

    flags = [f"--config.data.on_error={on_error}"] if on_error else []
    return resolve(config, [*context.args, *flags])


@app.command(**WITH_OVERRIDES)
def train(
    context: typer.Context,
    config: Config,
    workdir: Workdir,
    on_error: LeaveOut = None,
    cluster: Annotated[
        Literal["slurm", "auto"] | None,
        Option(help="Join by Slurm's variables, or by JAX's detection, which may query a cloud."),
    ] = None,
    coordinator: Annotated[
        str | None, Option(metavar="HOST:PORT", help="Or join by the address of process 0.")
    ] = None,
    processes: Annotated[int | None, Option(min=1, help="How many join it.")] = None,
    process_id: Annotated[int | None, Option(min=0, help="Which of them this is.")] = None,
) -> None:
    """Train a model, or resume the run in the work folder."""
    settings = _settings(config, context, on_error)
    from amrjax.cli.train import train
    from amrjax.devices.hosts import Cluster

    train(settings, workdir, Cluster(cluster, coordinator, processes, process_id))


@app.command(**WITH_OVERRIDES)
def prepare(context: typer.Context, config: Config, on_error: LeaveOut = None) -> None:
    """Read, align and featurise a config's data ahead of training."""
    settings = _settings(config, context, on_error)
    from amrjax.cli.prepare import prepare
    from amrjax.storage.fine_tuning import fitted_to_start

    prepare(fitted_to_start(settings))


@app.command()
def average(
    model: Annotated[str, Option(metavar="DIR", help="A work folder.")],
    output: Annotated[str, Option(metavar="DIR", help="The model folder to make.")],
    last: Annotated[int | None, Option(min=1, help="By default, all that are kept.")] = None,
) -> None:
    """Average the weights of a run's last checkpoints."""
    from amrjax.cli.average import average

    average(model, last, output)


@app.command()
def generate(
    model: Model,
    path: Graphs = STDIN,
    format: Format = "text",
    beam: Beam = None,
    nbest: Nbest = 1,
    no_repeat: NoRepeat = None,
    require_names: Annotated[
        bool | None, Option(help="Search again until every name and number is in.")
    ] = None,
    rerank: Annotated[bool | None, Option(help="Prefer sentences that drop less.")] = None,
    explain: Annotated[
        bool, Option("--explain", help="JSON lines with alignment, arcs and what seems dropped.")
    ] = False,
    on_error: OnError = "stop",
) -> None:
    """Write a sentence for each AMR graph. Search is as in the model's config, but for flags."""
    from amrjax.cli.generate import Choices, Options, generate

    jsonl, choices = explain or format == "jsonl", Choices(beam, no_repeat, require_names, rerank)
    generate(Options(model, path, jsonl, choices, nbest, on_error == "skip", explain))


@app.command()
def translate(
    model: Model,
    path: Annotated[
        str, file_option("A sentence a line; standard input by default.", "--input")
    ] = STDIN,
    graphs: Annotated[
        str | None, file_option("A graph a sentence, if the model needs them.")
    ] = None,
    format: Format = "text",
    beam: Beam = None,
    nbest: Nbest = 1,
    no_repeat: NoRepeat = None,
    on_error: OnError = "stop",
) -> None:
    """Translate each sentence."""
    from amrjax.cli.generate import Choices, Options, translate

    choices = Choices(beam, no_repeat)
    translate(Options(model, path, format == "jsonl", choices, nbest, on_error == "skip"), graphs)


@app.command()
def check(
    path: Annotated[
        str, Argument(metavar="FILE", callback=dash_is_stdin, show_default=False)
    ] = STDIN,
    source: Annotated[str | None, file_option("The graphs' sentences, one a line.")] = None,
    target: Annotated[str | None, file_option("Their translations, one a line.")] = None,
    kind: Annotated[
        Literal["amr", "variable_free", "dep", "srl"] | None,
        Option(help="By default the model's, or srl for *.srl.conllu, dep for *.conllu, or amr."),
    ] = None,
    model: Annotated[str | None, Option(metavar="DIR", help="Say what it has never seen.")] = None,
    as_json: Json = False,
) -> None:
    """List every problem in a file of graphs, and summarise it."""
    from amrjax.cli.check import check

    if not check(path, source, target, kind, model, as_json):
        raise typer.Exit(1)


@app.command(context_settings={"allow_extra_args": True})
def align(
    context: typer.Context,
    path: Graphs = STDIN,
    train: Annotated[
        list[str] | None, Option(metavar="FILE ...", help="More to learn from.")
    ] = None,
) -> None:
    """Align AMR graphs' nodes with their sentences' words."""
    from amrjax.cli.align import align

    if context.args and not train:
        context.fail(f"Unexpected argument {context.args[0]}: give it with --input or --train.")
    align(path, [*(train or ()), *context.args])


@app.command()
def demo(workdir: Workdir = "runs/demo") -> None:
    """Train on the synthetic corpus, and show some sentences."""
    from amrjax.cli.demo import demo

    demo(workdir)


class _ToStderr(logging.Handler):
    """Looks `sys.stderr` up each time, since the progress bar replaces it while it shows."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)


def main(arguments: list[str] | None = None) -> None:
    """Runs a command. A user's mistake exits with status 1 and no traceback."""
    log = logging.getLogger("amrjax")
    log.handlers, log.propagate = [_ToStderr()], False
    log.setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(arguments, prog_name="amrjax")
    except AmrjaxError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}" if error.filename else str(error))
