"""The commands that score and analyse, and their flags. Each imports its own module when run."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from amrjax.cli.options import (
    WITH_OVERRIDES,
    Json,
    Meteor,
    Model,
    Moses,
    Protocol,
    SplitName,
    file_option,
)
from amrjax.settings import Tokeniser

app = typer.Typer()

References = Annotated[str, file_option("The references, one a line.")]
Lowercase = Annotated[bool, Option("--lowercase", help="Ignore case.")]
BleuTokeniser = Annotated[Tokeniser | None, Option(help="BLEU's; by default the protocol's.")]
Language = Annotated[str, Option(metavar="CODE", help="Of the references, for Moses and Meteor.")]
Systems = Annotated[
    list[str],
    Argument(
        metavar="DIR|FILE ...",
        help="Runs, or files of sentences. A quoted glob of files is one system's seeds.",
    ),
]
Split = Annotated[SplitName | None, Option(help="By default test or, if there is none, dev.")]
Corpus = Annotated[
    str | None,
    file_option("In place of a run's split: PENMAN with sentences, or graphs of --source."),
]
Source = Annotated[str | None, file_option("In place of a run's split: sentences to translate.")]
Translations = Annotated[str | None, file_option("The references of --source.")]


@app.command(**WITH_OVERRIDES)
def evaluate(
    context: typer.Context,
    model: Model,
    split: Annotated[SplitName, Option(help="What to score.")] = "test",
    checkpoint: Annotated[str, Option(metavar="best|all|STEP", help="Which weights.")] = "best",
    watch: Annotated[
        bool, Option("--watch", help="Score each checkpoint as it comes, until the run finishes.")
    ] = False,
    output: Annotated[
        Path | None, Option(metavar="FILE", dir_okay=False, help="Keep the sentences here.")
    ] = None,
    graphs: Annotated[
        str | None, file_option("Other graphs for the sentences to translate.")
    ] = None,
    protocol: Protocol = None,
    moses: Moses = False,
    meteor: Meteor = None,
    as_json: Json = False,
) -> None:
    """Score a model on a split. Keys under search and score, and data paths, can be set."""
    from amrjax.cli.evaluate import WATCH, Inputs, evaluate
    from amrjax.cli.score import Scoring

    if watch and checkpoint not in ("best", "all"):
        context.fail("--watch scores all checkpoints, so it takes no step.")
    inputs, scoring = Inputs(split, graphs, context.args), Scoring(protocol, moses, meteor)
    evaluate(model, WATCH if watch else checkpoint, inputs, scoring, as_json, output)


@app.command()
def score(
    hyp: Annotated[str, file_option("The sentences to score, one a line.")],
    ref: References,
    protocol: Protocol = "detokenised",
    lowercase: Lowercase = False,
    tokeniser: BleuTokeniser = None,
    moses: Moses = False,
    meteor: Meteor = None,
    language: Language = "en",
    as_json: Json = False,
) -> None:
    """Score sentences against references with BLEU, chrF++ and TER."""
    from amrjax.cli.score import Scoring, score

    score(hyp, ref, Scoring(protocol, moses, meteor, language, lowercase, tokeniser), as_json)


@app.command()
def compare(
    ref: References,
    systems: Annotated[
        list[str],
        Argument(
            metavar="BASELINE SYSTEM ...",
            help="Files of sentences. A folder or a quoted glob is one system's seeds.",
        ),
    ],
    protocol: Protocol = "detokenised",
    lowercase: Lowercase = False,
    tokeniser: BleuTokeniser = None,
    moses: Moses = False,
    meteor: Meteor = None,
    language: Language = "en",
    as_json: Json = False,
) -> None:
    """Test systems against a baseline. It gives p-values, intervals and spread over seeds."""
    from amrjax.cli.score import Scoring, compare

    compare(systems, ref, Scoring(protocol, moses, meteor, language, lowercase, tokeniser), as_json)


@app.command()
def analyse(
    systems: Systems,
    split: Split = None,
    graphs: Corpus = None,
    source: Source = None,
    ref: Translations = None,
    protocol: Protocol = None,
    moses: Moses = False,
    meteor: Meteor = None,
    language: Language = "en",
    as_json: Json = False,
) -> None:
    """Print the papers' analyses. They are of size, length, kept content and back-parsing."""
    from amrjax.cli.analyse import analyse
    from amrjax.cli.score import Scoring
    from amrjax.cli.studies import Origin, gather

    scoring = Scoring(protocol, moses, meteor, language)
    analyse(gather(systems, Origin(split, graphs, source, ref), scoring), as_json)


@app.command()
def report(
    systems: Systems,
    output: Annotated[Path, Option(metavar="FILE.html", dir_okay=False, help="The page to write.")],
    examples: Annotated[int, Option(min=0, max=1_000, help="How many to show.")] = 20,
    split: Split = None,
    graphs: Corpus = None,
    source: Source = None,
    ref: Translations = None,
    protocol: Protocol = None,
    moses: Moses = False,
    meteor: Meteor = None,
    language: Language = "en",
) -> None:
    """Write one HTML page with scores, curves, analyses and examples. It opens offline."""
    from amrjax.cli.analyse import report
    from amrjax.cli.score import Scoring
    from amrjax.cli.studies import Origin, gather

    output.parent.mkdir(parents=True, exist_ok=True)
    scoring = Scoring(protocol, moses, meteor, language)
    report(gather(systems, Origin(split, graphs, source, ref), scoring), examples, output)


@app.command()
def sheet(
    systems: Systems,
    output: Annotated[Path, Option(metavar="FILE.csv", help="The sheet to give to raters.")],
    key: Annotated[Path, Option(metavar="FILE.json", help="The key to keep from them.")],
    size: Annotated[int, Option(min=1, help="Examples to draw at random.")] = 50,
    per_discourse: Annotated[
        int, Option(min=0, help="Draw more, until each discourse relation has this many.")
    ] = 0,
    seed: Annotated[int, Option(help="Of the drawing and the shuffling.")] = 0,
    split: Split = None,
    graphs: Corpus = None,
    source: Source = None,
    ref: Translations = None,
) -> None:
    """Write a shuffled, blinded sheet for a human evaluation."""
    from amrjax.cli.human import require_new, write_sheet
    from amrjax.cli.score import Scoring
    from amrjax.cli.studies import Origin, gather

    require_new(output, key)
    study = gather(systems, Origin(split, graphs, source, ref), Scoring())
    write_sheet(study, size, per_discourse, seed, output, key)


@app.command()
def tally(
    sheets: Annotated[list[str], Argument(metavar="FILE.csv ...", help="One for each rater.")],
    key: Annotated[Path, Option(metavar="FILE.json", help="The key of the sheet.")],
    as_json: Json = False,
) -> None:
    """Add up the raters' sheets."""
    from amrjax.cli.human import tally

    tally(sheets, key, as_json)


@app.command(**WITH_OVERRIDES)
def sweep(
    context: typer.Context,
    sweep: Annotated[str, Option(metavar="NAME|FILE", help="A built-in sweep, or a .toml file.")],
    workdir: Annotated[Path, Option(metavar="DIR", help="It gets a work folder for each run.")],
    config: Annotated[
        str | None, Option(metavar="NAME|FILE", help="In place of the sweep's own config.")
    ] = None,
    slurm: Annotated[
        str | None,
        Option(metavar="'SBATCH FLAGS'", help="Submit the unfinished runs as a Slurm array."),
    ] = None,
    index: Annotated[int | None, Option(min=0, help="Do this run alone, counting from 0.")] = None,
    table: Annotated[bool, Option("--table", help="Only print what has finished.")] = False,
    meteor: Meteor = None,
    as_json: Json = False,
) -> None:
    """Run an experiment, and print its table. Finished runs are skipped."""
    from amrjax.cli.sweep import Sweep

    if (slurm is not None) + (index is not None) + table > 1:
        context.fail("Give only one of --slurm, --index and --table.")
    runs = Sweep(sweep, workdir, config, context.args)
    if slurm is not None and runs.submit(slurm):
        return
    failed = 0 if table else runs.run(index)
    if index is None:
        runs.print_table(meteor, as_json)
    if failed:
        raise typer.Exit(1)
