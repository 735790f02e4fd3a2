"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from amrjax.config.data import Container, SplitName
from amrjax.config.scoring import ProtocolName
from amrjax.formats.lines import STDIN

WITH_OVERRIDES: dict[str, Any] = {
    "context_settings": {"allow_extra_args": True, "ignore_unknown_options": True},
    "options_metavar": "[OPTIONS] [--config.KEY=VALUE ...]",
}


def dash_is_stdin(path: str | None) -> str | None:
    """Reads a file name of `-` as standard input."""
    return STDIN if path == "-" else path


def file_option(help: str, *names: str) -> typer.models.OptionInfo:
    """Returns an option that names a file, or `-` for standard input."""
    return Option(*names, help=help, metavar="FILE", callback=dash_is_stdin, show_default=False)


ModelPath = Annotated[
    str,
    Option(
        metavar="MODEL",
        help="A work or model folder, hf://OWNER/NAME[@REVISION] or builtin://NAME.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
ProtocolOption = Annotated[
    ProtocolName | None,
    Option(help="bai is lower-cased tokenised text, and song is cased tokenised text."),
]
Moses = Annotated[bool, Option("--moses", help="Tokenise both sides with Moses first.")]
Meteor = Annotated[Path | None, Option(metavar="JAR", help="meteor-1.5.jar, to add Meteor.")]
GraphFile = Annotated[str, file_option("Graphs in PENMAN; standard input by default.", "--input")]
FileKind = Annotated[
    Container | None, Option(help="How the file holds its graphs. By default its suffix says.")
]
SentenceContainer = Literal["text", "json", "jsonl", "csv", "tsv"]
"""The kinds of file that hold sentences. `text` is one on each line."""
SentenceKind = Annotated[
    SentenceContainer | None,
    Option(help="How the input holds its sentences. By default its suffix says."),
]
GraphColumn = Annotated[
    str, Option(metavar="NAME", help="The graphs' column or key, in CSV, TSV or JSON.")
]
SentenceColumn = Annotated[
    str, Option(metavar="NAME", help="The sentences' column or key, in CSV, TSV or JSON.")
]

Language = Annotated[str, Option(metavar="CODE", help="Of the references, for Moses and Meteor.")]
Systems = Annotated[
    list[str],
    Argument(
        metavar="DIR|FILE ...",
        help="Runs, or files of sentences. A quoted glob of files is one system's seeds.",
    ),
]
SplitOption = Annotated[SplitName | None, Option(help="By default test or, if there is none, dev.")]
Corpus = Annotated[
    str | None,
    file_option("In place of a run's split: PENMAN with sentences, or graphs of --source."),
]
Source = Annotated[str | None, file_option("In place of a run's split: sentences to translate.")]
Translations = Annotated[str | None, file_option("The references of --source.")]
