"""The training loop."""

import dataclasses
import logging
import time
from collections.abc import Callable, Iterator

import jax

from amrjax.evaluation.held_out import HeldOut
from amrjax.features.batch import Batch
from amrjax.features.vocabulary import Vocabulary
from amrjax.models.network import Network
from amrjax.settings import Settings
from amrjax.storage.checkpoints import Checkpoints
from amrjax.storage.model_folder import Trained
from amrjax.storage.work_folder import WorkFolder
from amrjax.training.reporter import Reporter
from amrjax.training.selection import Progress, Selector
from amrjax.training.step import State, Trainer

log = logging.getLogger(__name__)


def train(
    settings: Settings,
    vocabulary: Vocabulary,
    batches_after: Callable[[int], Iterator[Batch]],
    dev: HeldOut,
    work: WorkFolder,
) -> Progress:
    """Trains from the last checkpoint. `batches_after(n)` gives the batches of steps n + 1 on."""
    s, trainer = settings.train, Trainer(Network.of(settings.model, vocabulary), settings)
    with Checkpoints(work.checkpoints, s.keep_checkpoints) as checkpoints:
        step, state, progress = _restore(checkpoints, trainer)
        selector, batches = (
            Selector(dev, trainer, settings, work.model, progress),
            batches_after(step),
        )
        with Reporter(work.metrics, settings, step) as reporter:
            while step < s.steps and not selector.out_of_patience:
                step += 1
                state, sums = trainer.update(state, next(batches), step)
                reporter.add(step, sums)
                if step % s.eval_every == 0 or step == s.steps:
                    reporter.catch_up()
                    started = time.monotonic()
                    scores = selector.evaluate(Trained(settings, vocabulary, state.params, step))
                    reporter.evaluated(step, scores, time.monotonic() - started)
                if step % s.checkpoint_every == 0 or step == s.steps or selector.out_of_patience:
                    reporter.catch_up()
                    checkpoints.save(step, state._asdict(), dataclasses.asdict(selector.progress))
    if selector.out_of_patience:
        log.info("Stopped early, after %d evaluations without a better score", s.patience)
    return selector.progress


def _restore(checkpoints: Checkpoints, trainer: Trainer) -> tuple[int, State, Progress]:
    shapes = jax.eval_shape(trainer.initial_state)
    size = sum(array.size for array in jax.tree.leaves(shapes.params))
    log.info(
        "%s parameters, on %d x %s", f"{size:,}", jax.device_count(), jax.devices()[0].device_kind
    )
    if not checkpoints.steps():
        return 0, trainer.initial_state(), Progress()
    step = checkpoints.steps()[-1]
    log.info("Resuming after step %d", step)
    parts = (
        checkpoints.arrays(step, name, x, trainer.everywhere)
        for name, x in shapes._asdict().items()
    )
    return step, State(*parts), Progress(**checkpoints.progress(step))
