"""The commands that analyse systems: `analyse` prints tables, and `report` writes a page."""

import json
import logging
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from amrjax import workflows
from amrjax.cli.options import (
    Corpus,
    Json,
    Language,
    Meteor,
    Moses,
    ProtocolOption,
    Source,
    SplitOption,
    Systems,
    Translations,
)
from amrjax.evaluation import analysis, tables
from amrjax.runtime.files import write_atomically
from amrjax.workflows.score import ScoreOptions

log = logging.getLogger(__name__)
app = typer.Typer()


@app.command()
def analyse(
    systems: Systems,
    split: SplitOption = None,
    graphs: Corpus = None,
    source: Source = None,
    ref: Translations = None,
    protocol: ProtocolOption = None,
    moses: Moses = False,
    meteor: Meteor = None,
    language: Language = "en",
    as_json: Json = False,
) -> None:
    """Print the papers' analyses. They are of size, length, kept content and back-parsing."""
    options = ScoreOptions(protocol, moses, meteor, language)
    results = analysis.analyse(
        workflows.study.build_study(
            systems, workflows.study.ExampleSource(split, graphs, source, ref), options
        )
    )
    shown = [tables.scores(results), *tables.by_bracket(results), tables.lengths(results)]
    shown += [*tables.preservation(results), *tables.forced_decoding(results)]
    print(json.dumps(results) if as_json else "\n".join(map(str, shown)).rstrip())


@app.command()
def report(
    systems: Systems,
    output: Annotated[Path, Option(metavar="FILE.html", dir_okay=False, help="The page to write.")],
    examples: Annotated[int, Option(min=0, max=1_000, help="How many to show.")] = 20,
    split: SplitOption = None,
    graphs: Corpus = None,
    source: Source = None,
    ref: Translations = None,
    protocol: ProtocolOption = None,
    moses: Moses = False,
    meteor: Meteor = None,
    language: Language = "en",
) -> None:
    """Write one HTML page with scores, curves, analyses and examples. It opens offline."""
    output.parent.mkdir(parents=True, exist_ok=True)
    options = ScoreOptions(protocol, moses, meteor, language)
    page = workflows.study.report(
        systems, workflows.study.ExampleSource(split, graphs, source, ref), options, examples
    )
    write_atomically(output, page.encode(errors="replace"))
    log.info("The report is in %s", output)
