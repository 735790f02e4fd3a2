"""`amrjax evaluate`: scores of the best model, or of checkpoints, on a split."""

import dataclasses
import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from time import sleep
from typing import NamedTuple

from amrjax.cli.score import Scoring, print_scores
from amrjax.config import for_evaluation
from amrjax.devices.compilation import keep_compiled_programs
from amrjax.devices.mesh import on_this_host
from amrjax.errors import AmrjaxError, InputError
from amrjax.evaluation.held_out import HeldOut
from amrjax.storage.model_folder import Trained, load_model
from amrjax.storage.snapshots import load_checkpoint, require_checkpoints
from amrjax.storage.work_folder import WorkFolder

log = logging.getLogger(__name__)
WATCH = "watch"
_POLL_SECONDS = 2


class Inputs(NamedTuple):
    """`graphs` take the place of the split's own, and `flags` set keys."""

    split: str
    graphs: str | None
    flags: Sequence[str]


def evaluate(
    path: str, checkpoint: str, inputs: Inputs, scoring: Scoring, as_json: bool, output: Path | None
) -> None:
    if output and checkpoint in ("all", WATCH):
        raise AmrjaxError("--output holds the sentences of one model: name one --checkpoint")
    keep_compiled_programs()
    examples, work, split = None, WorkFolder.around(path), inputs.split
    for stored in [load_model(path)] if checkpoint == "best" else _checkpoints(work, checkpoint):
        settings = for_evaluation(stored.settings, inputs.flags)
        model = dataclasses.replace(stored, settings=settings, params=on_this_host(stored.params))
        scorer = scoring.scorer(settings)
        if examples is None:
            examples = held_out(model, split, work, inputs.graphs)
            scorer.check(examples.references)
        hypotheses = examples.hypotheses(model)
        about = {"split": split, "step": model.step, "examples": len(hypotheses)}
        heading = f"{split}, {len(hypotheses):,} examples, step {model.step}"
        print_scores(scorer.score(hypotheses, examples.references) | about, as_json, heading)
        if output:
            output.write_text("".join(f"{text}\n" for text in hypotheses), "utf-8")


def held_out(model: Trained, split: str, work: WorkFolder, graphs: str | None = None) -> HeldOut:
    from amrjax.datasets.splits import open_split

    if graphs and not (model.settings.model.translates and model.settings.graph_files):
        raise AmrjaxError("--graphs is for a model that translates with graphs from a file")
    examples = open_split(model.settings, split)
    if examples is None:
        raise AmrjaxError("the run has no test split: give --config.data.test=PATH, or --split dev")
    if work.changed_splits({split: examples.key}):
        log.warning("warning: this is not the %s split that the run had in training", split)
    chosen = examples.with_graphs(graphs) if graphs else examples
    return HeldOut(split, chosen, model.featuriser.inputs)


def _checkpoints(work: WorkFolder, choice: str) -> Iterator[Trained]:
    steps: Iterable[int]
    if choice == WATCH:
        steps = _as_they_come(work)
    else:
        kept = require_checkpoints(work)
        if not (steps := [step for step in kept if choice in ("all", str(step))]):
            choices = ", ".join(["best", "all", *map(str, kept)])
            cause = f"no checkpoint {choice}: the choices are {choices}"
            raise InputError(str(work.path), None, cause)
    for step in steps:
        try:
            yield load_checkpoint(work, step)
        except InputError as error:
            if choice == str(step) or work.steps()[-1:] == [step]:
                raise
            log.warning("warning: skipped, since the run may have deleted it: %s", error)


def _as_they_come(work: WorkFolder) -> Iterator[int]:
    """Until the run has finished. It need not have started."""
    log.info("Watching %s until its run finishes", work.checkpoints)
    if not work.path.exists():
        log.warning("warning: there is no folder %s yet; waiting for a run to make it", work.path)
    last = 0
    while True:
        finished = work.has_ended()  # Asked first, or the last checkpoint could be missed.
        if new := [step for step in work.steps() if step > last]:
            yield (last := new[0])
        elif finished:
            return
        else:
            sleep(_POLL_SECONDS)
