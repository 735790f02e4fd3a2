"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option

from amrjax.graphs.lines import STDIN
from amrjax.settings import ProtocolName

WITH_OVERRIDES: dict[str, Any] = {
    "context_settings": {"allow_extra_args": True, "ignore_unknown_options": True},
    "options_metavar": "[OPTIONS] [--config.KEY=VALUE ...]",
}


def dash_is_stdin(path: str | None) -> str | None:
    return STDIN if path == "-" else path


def file_option(help: str, *names: str) -> typer.models.OptionInfo:
    return Option(*names, help=help, metavar="FILE", callback=dash_is_stdin, show_default=False)


SplitName = Literal["train", "dev", "test"]
Model = Annotated[str, Option(metavar="DIR", help="A work folder, or a model folder.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Protocol = Annotated[
    ProtocolName | None,
    Option(help="bai is lower-cased tokenised text, and song is cased tokenised text."),
]
Moses = Annotated[bool, Option("--moses", help="Tokenise both sides with Moses first.")]
Meteor = Annotated[Path | None, Option(metavar="JAR", help="meteor-1.5.jar, to add Meteor.")]
