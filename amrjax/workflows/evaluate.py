"""Scores a run's best model, or its checkpoints, on a split."""

import dataclasses
import logging
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from time import sleep
from typing import Any, get_args

from amrjax.config.data import SplitName
from amrjax.config.overrides import for_evaluation
from amrjax.evaluation.held_out import HeldOutSplit
from amrjax.runtime.compilation import enable_compilation_cache
from amrjax.runtime.errors import AmrjaxError, InputError
from amrjax.storage.model_folder import load_model
from amrjax.storage.snapshots import load_checkpoint, require_checkpoints
from amrjax.storage.trained_model import TrainedModel
from amrjax.storage.work_folder import WorkFolder
from amrjax.tasks.registry import task_of
from amrjax.workflows.score import ScoreOptions

log = logging.getLogger(__name__)
WATCH = "watch"
_POLL_SECONDS = 2


def evaluate(
    path: str,
    split: str,
    checkpoint: str,
    overrides: Mapping[str, Any],
    options: ScoreOptions,
    graphs: str | None = None,
    output: Path | None = None,
) -> Iterator[dict[str, Any]]:
    """Yields the scores of each model that `checkpoint` names: `best`, `all`, `watch` or a step.

    `amrjax.evaluate` describes the other arguments.
    """
    if output and checkpoint in ("all", WATCH):
        raise AmrjaxError("--output holds the sentences of one model: name one --checkpoint")
    if split not in get_args(SplitName):
        raise AmrjaxError(f"no split {split!r}: the splits are train, dev and test")
    enable_compilation_cache()
    examples, work = None, WorkFolder.around(path)
    for stored in [load_model(path)] if checkpoint == "best" else _checkpoints(work, checkpoint):
        settings = for_evaluation(stored.settings, overrides)
        model = dataclasses.replace(stored, settings=settings).on_local_devices()
        scorer = options.scorer(settings)
        if examples is None:
            examples = open_held_out(model, split, work, graphs)
            scorer.warn_if_untokenised(examples.references)
        hypotheses = examples.hypotheses(model)
        about = {"split": split, "step": model.step, "examples": len(hypotheses)}
        yield scorer.score(hypotheses, examples.references) | about
        if output:
            output.write_text("".join(f"{text}\n" for text in hypotheses), "utf-8")


def open_held_out(
    model: TrainedModel, name: str, work: WorkFolder, graphs: str | None = None
) -> HeldOutSplit:
    """Loads the data split called `name` from the model's config, ready for decoding.

    It logs a warning if the split's content has changed since training.
    """
    from amrjax.datasets.splits import open_split  # It loads TensorFlow.

    task = task_of(model.settings)
    if (split := open_split(task, name)) is None:
        raise AmrjaxError("the run has no test split: set data.test to a file, or score dev")
    if work.changed_splits({name: split.description}):
        log.warning("warning: this is not the %s split that the run had in training", name)
    if not graphs:
        return HeldOutSplit(name, split, model)
    if not (task.reads_parallel_files and (kind := model.settings.graph_files)):
        raise AmrjaxError("--graphs is for a model that translates with graphs from a file")
    return HeldOutSplit(name, split.with_graphs(graphs, kind), model)


def _checkpoints(work: WorkFolder, choice: str) -> Iterator[TrainedModel]:
    steps: Iterable[int]
    if choice == WATCH:
        steps = _watch(work)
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


def _watch(work: WorkFolder) -> Iterator[int]:
    """Waits for a run's checkpoints, and yields the step of each until the run finishes.

    The run need not have started yet.
    """
    log.info("Watching %s until its run finishes", work.checkpoints)
    if not work.path.exists():
        log.warning("warning: there is no folder %s yet; waiting for a run to make it", work.path)
    last = -1
    while True:
        finished = work.has_ended()  # Asked first, or the last checkpoint could be missed.
        if new := [step for step in work.steps() if step > last]:
            yield (last := new[0])
        elif finished:
            return
        else:
            sleep(_POLL_SECONDS)
