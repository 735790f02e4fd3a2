"""Trains a model in a work folder, or resumes the run that is there."""

import contextlib
import dataclasses
import functools
import logging
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from amrjax.config.overrides import GivenConfig
from amrjax.config.settings import Settings
from amrjax.config.values import from_values, to_values
from amrjax.evaluation.held_out import HeldOutSplit
from amrjax.features.batch import Batch
from amrjax.features.buckets import make_buckets
from amrjax.features.plan import BatchPlan
from amrjax.runtime import hosts
from amrjax.runtime.cache import content_key
from amrjax.runtime.compilation import enable_compilation_cache
from amrjax.runtime.errors import AmrjaxError, InputError, Interrupted
from amrjax.runtime.forking import require_unforked
from amrjax.runtime.hosts import Cluster
from amrjax.storage.config_file import read_config
from amrjax.storage.manifest import ModelInfo, fingerprint, read_vocabulary
from amrjax.storage.snapshots import restore_best_model
from amrjax.storage.work_folder import WorkFolder
from amrjax.training.loop import run_loop
from amrjax.training.step import host_shard

if TYPE_CHECKING:
    from amrjax.workflows.prepare import TrainingData

log = logging.getLogger(__name__)
_LOOK_AHEAD = 500  # The batch shapes of this many steps are compiled before the first of them.


def train(config: GivenConfig, workdir: str, cluster: Cluster | None = None) -> None:
    """Trains until the run finishes.

    On SIGTERM or Ctrl-C, it saves a checkpoint and raises `Interrupted`.
    """
    require_unforked()
    work, signal = WorkFolder(workdir), 0
    with hosts.join_cluster(cluster or Cluster()), contextlib.ExitStack() as held:

        def lock_and_read() -> tuple[dict[str, Any], bool]:
            held.enter_context(work.lock())
            settings = work.settings_for(config)
            _mend_model(work)
            return to_values(settings), work.is_finished(settings)

        values, is_finished = hosts.on_leader(lock_and_read)
        warn_of_stored_values(config, settings := from_values(values))
        if is_finished:
            log.info("The run has finished. Its model is in %s", work.model)
        else:
            signal = _run(settings, work)
    if signal:
        raise Interrupted(signal)


def warn_of_stored_values(config: GivenConfig, settings: Settings) -> None:
    """Logs the keys in which a stored run or model has overruled the given config."""
    if kept := ", ".join(f"{key}={x}" for key, x in config.overruled_by(settings).items()):
        log.warning("warning: the config differs from the stored one, so the run keeps %s", kept)


def _mend_model(work: WorkFolder) -> None:
    """Writes a run's model again from its checkpoint, if it has been lost or damaged."""
    if not (work.steps() or work.has_ended()) or not (fault := work.fault_in_model()):
        return
    if not work.steps():
        cause = f"{fault.cause}, and there is no checkpoint to write it from. Use a new --workdir"
        raise InputError(fault.path, None, cause)
    if hosts.has_others():  # Orbax would wait for them to read the checkpoint too.
        if work.has_ended() or work.has_model():
            remedy = "run this command once on one host alone, to write it from the checkpoint"
            raise InputError(fault.path, None, f"{fault.cause}; {remedy}")
        return

    if (step := restore_best_model(work)) is not None:
        log.warning("warning: %s. The model is written again from checkpoint %d", fault, step)


def _run(settings: Settings, work: WorkFolder) -> int:
    # TensorFlow takes seconds to load, which a finished or refused run need not wait for.
    from amrjax.datasets import pipeline
    from amrjax.workflows.prepare import prepare

    enable_compilation_cache()
    hosts.forgo_unshared_cache()
    # A resumed run keeps its vocabulary. The model that it started from may be gone by now, and a
    # newer aligner or SentencePiece might learn a different one.
    stored = read_vocabulary(work.vocabulary) if work.steps() else None
    data = _on_all_hosts(lambda: prepare(settings, stored))
    dev = HeldOutSplit("dev", data.dev, ModelInfo(settings, data.vocabulary), supervised=True)
    plan = BatchPlan(make_buckets(data.store.lengths(), settings.batch), settings.seed)
    steps, shard = _count_steps(settings, plan, work), host_shard(settings)
    hosts.on_leader(lambda: work.begin(settings, data.splits, data.vocabulary))
    log.info("%d steps make %.1f epochs", steps, steps / plan.steps_per_epoch)
    if any(bucket.rows % (parts := shard.hosts * shard.parts) for bucket in plan.buckets):
        log.info("Empty rows fill batches to a multiple of %d; see batch.rows_multiple", parts)
    batches_after = functools.partial(pipeline.batches, data.store, plan, shard=shard)

    def shapes_after(step: int) -> list[Batch]:
        upcoming = (plan[n] for n in range(step, min(step + _LOOK_AHEAD, steps)))
        by_shape = {(bucket.rows, bucket.lengths): members for bucket, members in upcoming}
        return [shard.collate(data.store.__getitem__, x, *shape) for shape, x in by_shape.items()]

    in_steps = dataclasses.replace(settings, train=dataclasses.replace(settings.train, steps=steps))
    signal = run_loop(in_steps, data.vocabulary, batches_after, shapes_after, dev, work)
    if not signal:
        hosts.on_leader(lambda: work.finish(data.train.builder.hashes | data.dev.builder.hashes))
    return signal


def _count_steps(settings: Settings, plan: BatchPlan, work: WorkFolder) -> int:
    """Returns the total number of training steps, from `train.epochs` if set or `train.steps`."""
    if not (epochs := settings.train.epochs):
        return settings.train.steps
    steps, at = max(round(epochs * plan.steps_per_epoch), 1), max([0, *work.steps()])
    if steps < at or (steps == at and read_config(work.path).train.epochs != epochs):
        cause = f"the run here is at epoch {at / plan.steps_per_epoch:.2f}"
        raise InputError(str(work.path), None, f"{cause}: train.epochs must be more than that")
    return steps


def _on_all_hosts(prepare: Callable[[], "TrainingData"]) -> "TrainingData":
    """Prepares the training data on process 0 first, and then on the other hosts.

    Hosts that share a cache folder with process 0 reuse its results.
    """
    data = functools.cache(prepare)
    hosts.on_leader(lambda: content_key(data().splits))
    views = hosts.gather([content_key(data().splits), fingerprint(data().vocabulary)])
    if odd := [index for index, view in enumerate(views) if view != views[0]]:
        raise AmrjaxError(f"process {odd[0]} has other data or another vocabulary than process 0")
    return data()
