"""Compiles the training step for all of a run's batch shapes at once, before its first step."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from joblib.externals import loky

from amrjax.features.batch import Batch
from amrjax.runtime import hosts
from amrjax.runtime.mesh import global_batch
from amrjax.runtime.progress import progress_bar
from amrjax.training.step import Trainer

_MOST_AT_ONCE = 6  # Compiling a large model's step takes about a gigabyte.


def compile_ahead(trainer: Trainer, batches: Sequence[Batch]) -> None:
    """Compiles the step for each of these batches, one on each core.

    With one core this would only delay the first step, so each shape is left until it is met. The
    same goes for several hosts, which tune a program together and so must compile in one order.
    """
    threads = min(loky.cpu_count(), len(batches), _MOST_AT_ONCE)
    if threads < 2 or hosts.has_others():
        return
    on_devices = [global_batch(trainer.mesh, batch) for batch in batches]
    with (
        progress_bar("compiling", len(batches), "batch shapes") as bar,
        ThreadPoolExecutor(threads) as pool,
    ):
        for _ in pool.map(trainer.compile_step, on_devices):
            bar.update()
