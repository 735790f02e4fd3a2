"""The commands and their flags. Each imports its own module when run, so `--help` is quick."""

import logging
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from amrjax.errors import AmrjaxError

app = typer.Typer(
    help="Text from meaning graphs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_TAKES_OVERRIDES = {"allow_extra_args": True, "ignore_unknown_options": True}


@app.command(context_settings=_TAKES_OVERRIDES)
def train(
    context: typer.Context, config: Annotated[str, Option()], workdir: Annotated[Path, Option()]
) -> None:
    from amrjax.cli.train import train
    from amrjax.config import resolve

    train(resolve(config, context.args), workdir)


@app.command()
def x() -> None:
    pass


def main() -> None:
    logging.getLogger("amrjax").addHandler(logging.StreamHandler())
    logging.getLogger("amrjax").setLevel("INFO")
    logging.getLogger("amrjax").propagate = False
    app()
