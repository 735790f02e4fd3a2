"""`amrjax evaluate`: scores of the best model, or of checkpoints, on a split."""

import dataclasses
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import jax

from amrjax.cli.score import print_scores
from amrjax.config import for_evaluation
from amrjax.errors import AmrjaxError, InputError
from amrjax.evaluation import metrics
from amrjax.evaluation.held_out import HeldOut
from amrjax.models.compilation import keep_compiled_programs
from amrjax.models.network import Network
from amrjax.storage.checkpoints import Checkpoints
from amrjax.storage.config_file import read_config
from amrjax.storage.manifest import MODEL, read_vocabulary
from amrjax.storage.model_folder import Trained, load_model
from amrjax.storage.work_folder import WorkFolder

log = logging.getLogger(__name__)


def evaluate(
    path: Path,
    split: str,
    checkpoint: str,
    flags: Sequence[str],
    as_json: bool,
    output: Path | None,
) -> None:
    if output and checkpoint == "all":
        raise AmrjaxError("--output holds the sentences of one model: name one --checkpoint")
    keep_compiled_programs()
    held_out = None
    for stored in [load_model(path)] if checkpoint == "best" else _checkpoints(path, checkpoint):
        model = dataclasses.replace(stored, settings=for_evaluation(stored.settings, flags))
        held_out = held_out or _held_out(model, split, _work_folder(path))
        hypotheses = held_out.hypotheses(model)
        scores = metrics.score(hypotheses, held_out.references, model.settings.score)
        about = {"split": split, "step": model.step, "examples": len(hypotheses)}
        heading = f"{split}, {len(hypotheses):,} examples, step {model.step}"
        print_scores(scores | about, as_json, heading)
        if output:
            output.write_text("".join(f"{text}\n" for text in hypotheses), "utf-8")


def _held_out(model: Trained, split: str, work: WorkFolder) -> HeldOut:
    from amrjax.datasets.splits import open_split

    examples = open_split(model.settings, split)
    if examples is None:
        raise AmrjaxError("the run has no test split: give --config.data.test=PATH, or --split dev")
    if work.changed_splits({split: examples.key}):
        log.warning("warning: this is not the %s split that the run had in training", split)
    return HeldOut(split, examples, model.featuriser.inputs)


def _work_folder(path: Path) -> WorkFolder:
    return WorkFolder(path.absolute().parent if path.absolute().name == MODEL else path)


def _checkpoints(path: Path, choice: str) -> Iterator[Trained]:
    work = _work_folder(path)
    if not work.checkpoints.is_dir():
        raise InputError(str(path), None, "it has no checkpoints/; give the run's work folder")
    vocabulary, settings = read_vocabulary(work.vocabulary), read_config(work.path)
    network = Network.of(settings.model, vocabulary)
    shapes = jax.eval_shape(network.initial_params, jax.random.key(0))
    device = jax.sharding.SingleDeviceSharding(jax.local_devices()[0])
    with Checkpoints(work.checkpoints) as checkpoints:
        kept = checkpoints.steps()
        if not (steps := [step for step in kept if choice in ("all", str(step))]):
            choices = ", ".join(["best", "all", *map(str, kept)]) if kept else "best alone"
            raise InputError(str(path), None, f"no checkpoint {choice}: the choices are {choices}")
        for step in steps:
            params = checkpoints.arrays(step, "params", shapes, device)
            yield Trained(settings, vocabulary, params, step)
