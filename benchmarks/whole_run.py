"""Waiting for input, and peak memory, in a real run: with tf.data, evaluation and checkpoints.

    python benchmarks/whole_run.py --config NAME [--config.KEY=VALUE ...]

The flags are those of `amrjax train`. Medians leave out the steps that compile.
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

from amrjax.huge_pages import restart_with_huge_pages


def main(flags: list[str]) -> None:
    from amrjax.cli.main import main as command
    from amrjax.datasets import pipeline

    batches, waits, steps = pipeline.batches, [], []

    def timed(*arguments: Any, **keywords: Any) -> Iterator[Any]:
        asked = time.perf_counter()
        for batch in batches(*arguments, **keywords):
            waits.append((given := time.perf_counter()) - asked)
            yield batch
            steps.append((asked := time.perf_counter()) - given)

    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(pipeline, "batches", timed),
        contextlib.suppress(SystemExit),
    ):
        command(["train", "--workdir", folder, *flags])
    wait, step = statistics.mean(waits[1:]), statistics.median(steps)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1_024
    print(f"A step takes {step * 1e3:,.1f} ms. Waiting for input adds {wait / step:.2%}.")
    print(f"Peak memory is {peak / 1e9:.2f} GB.")


if __name__ == "__main__":
    restart_with_huge_pages()
    main(sys.argv[1:])
