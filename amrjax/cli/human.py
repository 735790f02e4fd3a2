"""The commands of a human evaluation: `sheet` and `tally`."""

import json
import logging
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from amrjax import workflows
from amrjax.cli.options import Corpus, Json, Source, SplitOption, Systems, Translations
from amrjax.evaluation.human.tally import table
from amrjax.workflows.human import require_new_files, tally_sheets, write_sheet
from amrjax.workflows.score import ScoreOptions

log = logging.getLogger(__name__)
app = typer.Typer()


@app.command()
def sheet(
    systems: Systems,
    output: Annotated[Path, Option(metavar="FILE.csv", help="The sheet to give to raters.")],
    key: Annotated[Path, Option(metavar="FILE.json", help="The key to keep from them.")],
    size: Annotated[int, Option(min=1, help="Examples to draw at random.")] = 50,
    per_discourse: Annotated[
        int, Option(min=0, help="Draw more, until each discourse relation has this many.")
    ] = 0,
    seed: Annotated[int, Option(help="The seed for sampling and shuffling.")] = 0,
    split: SplitOption = None,
    graphs: Corpus = None,
    source: Source = None,
    ref: Translations = None,
) -> None:
    """Write a shuffled, blinded sheet for a human evaluation."""
    require_new_files(output, key)
    study = workflows.study.build_study(
        systems, workflows.study.ExampleSource(split, graphs, source, ref), ScoreOptions()
    )
    write_sheet(study, size, per_discourse, seed, output, key)
    log.info("Give each rater a copy of %s, and keep %s from them", output, key)


@app.command()
def tally(
    sheets: Annotated[list[str], Argument(metavar="FILE.csv ...", help="One for each rater.")],
    key: Annotated[Path, Option(metavar="FILE.json", help="The key of the sheet.")],
    as_json: Json = False,
) -> None:
    """Add up the raters' sheets."""
    results = tally_sheets(sheets, key)
    print(json.dumps(results) if as_json else str(table(results)).rstrip())
