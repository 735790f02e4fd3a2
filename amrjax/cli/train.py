"""`amrjax train`: from settings to a work folder."""

import contextlib
import dataclasses
import functools
import logging
import sys
from typing import TYPE_CHECKING

from amrjax.devices import hosts
from amrjax.errors import AmrjaxError
from amrjax.settings import Settings
from amrjax.storage.config_file import validate
from amrjax.storage.manifest import fingerprint, read_vocabulary
from amrjax.storage.work_folder import WorkFolder

if TYPE_CHECKING:
    from amrjax.cli.prepare import Data

log = logging.getLogger(__name__)


def train(settings: Settings, workdir: str, cluster: hosts.Cluster) -> None:
    """A run that a signal stopped exits as a shell would report it, with 128 + its number."""
    work, signal = WorkFolder(workdir), 0
    with hosts.joined(cluster), contextlib.ExitStack() as held:

        def claim() -> None:
            held.enter_context(work.claim())

        hosts.on_leader(claim)
        settings = validate(hosts.on_leader(lambda: dataclasses.asdict(work.fit(settings))))

        def is_finished() -> bool:
            work.check_config(settings)
            return work.is_finished(settings)

        if hosts.on_leader(is_finished):
            log.info("The run has finished. Its model is in %s", work.model)
        else:
            signal = _run(settings, work)
    if signal:
        sys.exit(128 + signal)


def _run(settings: Settings, work: WorkFolder) -> int:
    # These take seconds to import, which a finished or refused run need not wait for.
    from amrjax.datasets import pipeline
    from amrjax.devices.compilation import keep_compiled_programs
    from amrjax.evaluation.held_out import HeldOut
    from amrjax.features.buckets import make_buckets
    from amrjax.features.featuriser import Featuriser
    from amrjax.features.plan import Plan
    from amrjax.training import loop
    from amrjax.training.step import own_share

    keep_compiled_programs()
    data = _prepared(settings, work)
    dev = HeldOut("dev", data.dev, Featuriser(settings, data.vocabulary).supervised)
    hosts.on_leader(lambda: work.begin(settings, data.keys, data.vocabulary))
    plan = Plan(make_buckets(data.store.lengths(), settings.batch), settings.seed)
    steps, share = settings.train.steps, own_share(settings)
    log.info("%d steps make %.1f epochs", steps, steps / plan.steps_per_epoch)
    if any(bucket.rows % (parts := share.hosts * share.parts) for bucket in plan.buckets):
        log.info("Empty rows fill batches to a multiple of %d; see batch.rows_multiple", parts)
    batches_after = functools.partial(pipeline.batches, data.store, plan, share=share)
    signal = loop.train(settings, data.vocabulary, batches_after, dev, work)
    if not signal:
        hosts.on_leader(lambda: work.finish(data.train.builder.hashes | data.dev.builder.hashes))
    return signal


def _prepared(settings: Settings, work: WorkFolder) -> "Data":
    """The leader goes first. The others then find its results, if they share its cache."""
    from amrjax.cli.prepare import prepare

    # The model that a run started from may be gone by the time that it resumes.
    inherited = (settings.train.init_from or settings.model.pretrained) and work.steps()
    data = functools.cache(
        lambda: prepare(settings, read_vocabulary(work.vocabulary) if inherited else None)
    )
    hosts.on_leader(lambda: data().keys)
    views = hosts.gather([data().keys, fingerprint(data().vocabulary)])
    if odd := [index for index, view in enumerate(views) if view != views[0]]:
        raise AmrjaxError(f"process {odd[0]} has other data or another vocabulary than process 0")
    return data()
