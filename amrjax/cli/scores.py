"""The commands that score: `evaluate`, `score`, `smatch` and `compare`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from amrjax import workflows
from amrjax.cli.options import (
    WITH_OVERRIDES,
    FileKind,
    GraphColumn,
    Json,
    Language,
    Meteor,
    ModelPath,
    Moses,
    ProtocolOption,
    file_option,
)
from amrjax.config.data import FileLayout, SplitName
from amrjax.config.overrides import parse_flags
from amrjax.config.scoring import Tokeniser
from amrjax.evaluation import tables
from amrjax.workflows.score import ScoreOptions, compare_files, score_files
from amrjax.workflows.smatch import compare_graph_files, compare_pairs, smatch_files

app = typer.Typer()

References = Annotated[str, file_option("The references, one a line.")]
Lowercase = Annotated[bool, Option("--lowercase", help="Ignore case.")]
BleuTokeniser = Annotated[
    Tokeniser | None, Option(help="BLEU's tokeniser, in place of the protocol's.")
]


@app.command(**WITH_OVERRIDES)
def evaluate(
    context: typer.Context,
    model: ModelPath,
    split: Annotated[SplitName, Option(help="What to score.")] = "test",
    checkpoint: Annotated[str, Option(metavar="best|all|STEP", help="Which weights.")] = "best",
    watch: Annotated[
        bool, Option("--watch", help="Score each checkpoint as it comes, until the run finishes.")
    ] = False,
    output: Annotated[
        Path | None, Option(metavar="FILE", dir_okay=False, help="Keep the outputs here.")
    ] = None,
    graphs: Annotated[
        str | None, file_option("Other graphs for the sentences to translate.")
    ] = None,
    protocol: ProtocolOption = None,
    moses: Moses = False,
    meteor: Meteor = None,
    as_json: Json = False,
) -> None:
    """Score a model on a split. Keys under search and score, and data paths, can be set."""
    if watch and checkpoint not in ("best", "all"):
        context.fail("--watch scores all checkpoints, so it takes no step.")
    overrides, options = parse_flags(context.args), ScoreOptions(protocol, moses, meteor)
    which = workflows.evaluate.WATCH if watch else checkpoint
    for scores in workflows.evaluate.evaluate(
        model, split, which, overrides, options, graphs, output
    ):
        _print_scores(
            scores, as_json, "{split}, {examples:,} examples, step {step}".format(**scores)
        )


@app.command()
def score(
    hyp: Annotated[str, file_option("The sentences to score, one a line.")],
    ref: References,
    protocol: ProtocolOption = "detokenised",
    lowercase: Lowercase = False,
    tokeniser: BleuTokeniser = None,
    moses: Moses = False,
    meteor: Meteor = None,
    language: Language = "en",
    as_json: Json = False,
) -> None:
    """Score sentences against references with BLEU, chrF++ and TER."""
    options = ScoreOptions(protocol, moses, meteor, language, lowercase, tokeniser)
    _print_scores(score_files(hyp, ref, options), as_json)


@app.command()
def smatch(
    hyp: Annotated[str, file_option("The graphs to score, in PENMAN.")],
    ref: Annotated[str, file_option("The gold graphs, with the same ids or in the same order.")],
    time_limit: Annotated[
        float, Option(min=0, metavar="SECONDS", help="For each pair, with its breakdown.")
    ] = 10.0,
    as_json: Json = False,
    kind: FileKind = None,
    graph_column: GraphColumn = "",
    ref_column: Annotated[
        str, Option(metavar="NAME", help="The gold graphs' column or key, if it is another.")
    ] = "",
    pairs: Annotated[
        bool, Option("--pairs", help="Print each pair's score and differences, as JSON lines.")
    ] = False,
) -> None:
    """Score graphs against gold graphs with exact Smatch."""
    layout = FileLayout(kind, graph_column)
    if pairs:
        for compared in compare_pairs(hyp, ref, time_limit, layout, ref_column):
            print(json.dumps(compared, ensure_ascii=False), flush=True)
    else:
        _print_scores(smatch_files(hyp, ref, time_limit, layout, ref_column), as_json)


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
    protocol: ProtocolOption = "detokenised",
    lowercase: Lowercase = False,
    tokeniser: BleuTokeniser = None,
    moses: Moses = False,
    meteor: Meteor = None,
    language: Language = "en",
    by_smatch: Annotated[
        bool, Option("--smatch", help="The files hold graphs. A --ref named *.amr implies it.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Test systems against a baseline. It gives p-values, intervals and spread over seeds."""
    if by_smatch or ref.lower().endswith(".amr"):
        print_comparison(compare_graph_files(systems, ref), as_json)
        return
    options = ScoreOptions(protocol, moses, meteor, language, lowercase, tokeniser)
    print_comparison(compare_files(systems, ref, options), as_json)


def _print_scores(scores: Mapping[str, Any], as_json: bool, heading: str = "") -> None:
    """Prints each metric's score with its sacrebleu-style signature, as text or as JSON."""
    lines = [heading] * bool(heading) + [
        f"{tables.LABELS[name]:<7}{tables.number(scores[name], 2):>6}  {signature}"
        for name, signature in scores["signatures"].items()
    ]
    details = {x: scores[x] for x in ("precision", "recall") if x in scores}
    details |= {"upper_bound": scores["upper_bound"]} if scores.get("inexact") else {}
    details |= scores.get("breakdown", {})
    lines += [f"  {x.replace('_', ' '):<15}{tables.number(y, 2):>6}" for x, y in details.items()]
    print(json.dumps(scores) if as_json else "\n".join(lines), flush=True)


def print_comparison(compared: Mapping[str, Any], as_json: bool) -> None:
    """Prints the table that compares systems with a baseline."""
    print(json.dumps(compared) if as_json else str(tables.scores(compared)).rstrip())
