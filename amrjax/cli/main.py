"""Assembles the `amrjax` command, and turns a user's mistake into a message and an exit status."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from amrjax.cli import analyses, cache, corpora, human, inference, scores, serve, sweep, training
from amrjax.cli.logs import set_up_logging
from amrjax.config.user_code import import_extensions
from amrjax.runtime.errors import AmrjaxError, Interrupted
from amrjax.runtime.remote import explaining_bucket_errors

app = typer.Typer(
    help="Between meaning graphs and text: generation, parsing, and translation helped by graphs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _commands in (training, inference, corpora, scores, analyses, human, sweep, serve, cache):
    app.add_typer(_commands.app)


@app.callback()
def _import_extensions(
    imports: Annotated[
        list[Path] | None,
        Option("--import", metavar="FILE.py", help="Run this file first, to register extensions."),
    ] = None,
) -> None:
    for path in imports or ():
        import_extensions(path)


def main(arguments: list[str] | None = None) -> None:
    """Runs a command. A user's mistake exits with status 1 and no traceback."""
    set_up_logging()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with explaining_bucket_errors():
            app(arguments, prog_name="amrjax")
    except Interrupted as stop:
        sys.exit(128 + stop.signal)  # This is how a shell reports a signal.
    except AmrjaxError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}" if error.filename else str(error))
