"""The training loop."""

import contextlib
import dataclasses
import logging
from collections.abc import Callable, Iterator

from amrjax.config.settings import Settings
from amrjax.evaluation.held_out import HeldOutSplit
from amrjax.features.batch import Batch
from amrjax.features.vocabulary import Vocabulary
from amrjax.runtime.errors import AmrjaxError
from amrjax.runtime.mesh import global_batch
from amrjax.storage.checkpoints import Checkpoints
from amrjax.storage.manifest import ModelInfo
from amrjax.storage.work_folder import WorkFolder
from amrjax.training.compiling import compile_ahead
from amrjax.training.interrupt import Interrupt
from amrjax.training.reporter import Reporter
from amrjax.training.selection import Selector
from amrjax.training.start import start_training

log = logging.getLogger(__name__)


def run_loop(
    settings: Settings,
    vocabulary: Vocabulary,
    batches_after: Callable[[int], Iterator[Batch]],
    shapes_after: Callable[[int], list[Batch]],
    dev: HeldOutSplit,
    work: WorkFolder,
) -> int:
    """Runs the training loop, resuming from the last checkpoint if there is one.

    It returns 0 if training finished, or the number of the signal that made it save and stop.

    `batches_after(n)` yields this host's rows of the batches from step n + 1 on.
    `shapes_after(n)` returns one of those batches for each shape that is soon needed.
    """
    s, info = settings.train, ModelInfo(settings, vocabulary)
    with (
        _explaining_out_of_memory(),
        Checkpoints(work.checkpoints, s.keep_checkpoints) as checkpoints,
    ):
        trainer, step, state, progress = start_training(info, checkpoints)
        selector = Selector(dev, trainer, settings, vocabulary, work, progress)
        # This also compiles the check now, so that it does not delay the save after a SIGTERM.
        selector.validate(state.all_params, step)
        compile_ahead(trainer, shapes_after(step))
        batches, signal = batches_after(step), 0

        def evaluate() -> None:
            with reporter.evaluating() as scores:
                scores.update(selector.evaluate(state, step))

        def save() -> None:
            reporter.flush()
            selector.validate(state.all_params, step)
            arrays = {"params": state.params, "optimiser": state.optimiser}
            now = selector.progress
            checkpoints.save(step, arrays, dataclasses.asdict(now), now.best_step)

        with Reporter(work.metrics, settings, step) as reporter, Interrupt(trainer.mesh) as stop:
            if s.init_from and not checkpoints.steps():  # The starting weights may stay the best.
                evaluate()
                save()
            while step < s.steps and not selector.out_of_patience and not signal:
                step += 1
                state, sums = trainer.update(state, global_batch(trainer.mesh, next(batches)), step)
                reporter.add(step, sums)
                if step % s.eval_every == 0 or step == s.steps:
                    evaluate()
                checkpoints.raise_if_save_failed()
                signal = stop.agreed_signal()
                is_last = signal or step == s.steps or selector.out_of_patience
                if is_last or step == selector.progress.best_step or step % s.checkpoint_every == 0:
                    save()
    if step < s.steps and not selector.out_of_patience:
        log.info("Interrupted, and saved after step %d. The same command resumes", step)
        return signal
    if selector.out_of_patience:
        log.info("Stopped early, after %d evaluations without a better score", s.patience)
    if selector.saved[0] is not None:
        score = "dev {} {:.2f} at step {}".format(s.dev_score, *selector.saved)
        log.info("The best model, with %s, is in %s", score, work.model)
        if selector.saved[1] == 0:
            log.warning("warning: fine-tuning did not help, so that is the model it started from")
    return 0


@contextlib.contextmanager
def _explaining_out_of_memory() -> Iterator[None]:
    """Turns an out-of-memory error into a message that names the config keys that save memory."""
    try:
        yield
    except (MemoryError, RuntimeError, ValueError) as error:
        message = str(error).partition("\n")[0]
        signs = ("RESOURCE_EXHAUSTED", "Out of memory")
        if not isinstance(error, MemoryError) and not any(sign in message for sign in signs):
            raise
        raise AmrjaxError(
            f"out of memory ({message}). To use less and train the same model, raise "
            "train.accumulation, or set model.rematerialise or, on several devices, "
            "train.shard_weights. A new run can lower batch.tokens, data.max_words or model.width"
        ) from None
