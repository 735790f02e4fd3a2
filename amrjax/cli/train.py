"""`amrjax train`: from settings to a work folder."""

import functools
import logging
from pathlib import Path

from amrjax.settings import Settings
from amrjax.storage.work_folder import WorkFolder

log = logging.getLogger(__name__)


def train(settings: Settings, workdir: Path) -> None:
    work = WorkFolder(workdir)
    with work.claim():
        work.check_config(settings)
        if work.is_finished(settings):
            log.info("The run has finished. Its model is in %s", work.model)
        else:
            _run(settings, work)


def _run(settings: Settings, work: WorkFolder) -> None:
    # These take seconds to import, which a finished or refused run need not wait for.
    from amrjax.datasets import pipeline
    from amrjax.datasets.prepare import prepare
    from amrjax.datasets.splits import open_split
    from amrjax.evaluation.held_out import HeldOut
    from amrjax.features.buckets import make_buckets
    from amrjax.features.featuriser import Featuriser
    from amrjax.features.plan import Plan
    from amrjax.models.compilation import keep_compiled_programs
    from amrjax.training import loop

    # The test split is opened too, so that a fault in it shows now and not after training.
    training, dev, _ = (open_split(settings, name) for name in ("train", "dev", "test"))
    assert training and dev
    vocabulary, store = prepare(training, settings)
    held_out = HeldOut("dev", dev, Featuriser(settings, vocabulary).supervised)
    work.begin(settings, {"train": training.key, "dev": dev.key}, vocabulary)
    plan = Plan(make_buckets(store.lengths(), settings.batch), settings.seed)
    log.info(
        "%d steps make %.1f epochs",
        settings.train.steps,
        settings.train.steps / plan.steps_per_epoch,
    )
    keep_compiled_programs()
    batches_after = functools.partial(pipeline.batches, store, plan)
    progress = loop.train(settings, vocabulary, batches_after, held_out, work)
    work.finish(training.builder.hashes | dev.builder.hashes)
    best = f"dev {settings.train.select_by} {progress.best:.2f} at step {progress.best_step}"
    log.info("The best model, with %s, is in %s", best, work.model)
