"""Measures input stalls and peak memory in a real run, with tf.data, evaluation and checkpoints.

    python benchmarks/whole_run.py --config NAME [--config.KEY=VALUE ...]

The flags are those of `amrjax train`. A batch is fetched while the previous step runs. If that step
has ended by the time the batch arrives, the whole fetch counts as waiting.
"""

import contextlib
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import Any
from unittest import mock

from amrjax.runtime.allocator import FOR_TRAINING, restart_with


def main(flags: list[str]) -> None:
    """Trains with a timed input pipeline, and prints the step time, waiting and peak memory."""
    from amrjax.cli.main import main as command
    from amrjax.datasets import pipeline
    from amrjax.training.reporter import Reporter

    batches, add, fetches, waits, steps = pipeline.batches, Reporter.add, [], [], []
    losses: list[Any] = []

    def record_loss(reporter: Reporter, step: int, sums: Any) -> None:
        losses[:] = [sums.total]
        add(reporter, step, sums)

    def timed_batches(*arguments: Any, **keywords: Any) -> Iterator[Any]:
        requested = time.perf_counter()
        for batch in batches(*arguments, **keywords):
            fetches.append((received := time.perf_counter()) - requested)
            waits.append(fetches[-1] * all(loss.is_ready() for loss in losses))
            yield batch
            steps.append((requested := time.perf_counter()) - received)

    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(pipeline, "batches", timed_batches),
        mock.patch.object(Reporter, "add", record_loss),
        contextlib.suppress(SystemExit),
    ):
        command(["train", "--workdir", folder, *flags])
    step = statistics.median(map(sum, zip(fetches, steps, strict=False)))  # Some steps compile.
    fetch, wait = (statistics.mean(seconds[1:]) / step for seconds in (fetches, waits))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1_024
    print(
        f"A step takes {step * 1e3:,.1f} ms: {fetch:.1%} fetching, and {wait:.1%} waiting for it."
    )
    print(f"Peak memory is {peak / 1e9:.2f} GB.")


if __name__ == "__main__":
    restart_with(FOR_TRAINING)
    main(sys.argv[1:])
