"""Answers a job's pieces on Dask's workers, each of which loads its models once."""

import collections
import contextlib
import functools
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from amrjax.graphs.example import Example
from amrjax.jobs.kinds import Job
from amrjax.pipelines.base import Pipeline
from amrjax.pipelines.results import Result
from amrjax.runtime.errors import AmrjaxError
from amrjax.runtime.extras import require_extra

if TYPE_CHECKING:
    from distributed import Client, Future

_PIECES_FOR_A_WORKER = 2  # One more than it works on, so that it never waits for the next.


@contextlib.contextmanager
def connect(workers: int | None, scheduler: str | None) -> Iterator["Client"]:
    """Starts local workers, which share the cores, or connects to a cluster's scheduler."""
    require_extra("dask", "distributed", "cryptography")
    import distributed

    if scheduler:
        with distributed.Client(scheduler, set_as_default=False) as client:
            yield client
        return
    # Dask runs whatever it is sent, so TLS with a key of our own keeps this machine's users out.
    with (
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=0,
            host="127.0.0.1",
            security=True,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.ERROR,
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        client.register_plugin(_share_of_cores(workers or 1))
        yield client


def answer_on(
    client: "Client", job: Job, pieces: Iterable[Sequence[Example]]
) -> Iterator[list[Result]]:
    """Yields each piece's results, in order. Dask gives the piece of a dead worker to another."""
    import distributed

    pending = collections.deque["Future"]()
    try:
        for piece in pieces:
            pending.append(client.submit(_answer, job, _Opaque(piece), pure=False))
            while len(pending) > _PIECES_FOR_A_WORKER * max(sum(client.nthreads().values()), 1):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except distributed.KilledWorker:
        raise AmrjaxError("several workers died on the same inputs, perhaps for memory") from None


class _Opaque:
    """Holds examples, so that Dask does not search through them for tasks."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples


def _answer(job: Job, piece: _Opaque) -> list[Result]:
    return _pipeline(job).answer(piece.examples)


@functools.lru_cache(1)
def _pipeline(job: Job) -> Pipeline:
    return job.pipeline()


def _share_of_cores(workers: int) -> object:
    """Returns a plugin that keeps each worker to its own cores, so that JAX starts few threads."""
    import distributed

    class ShareOfCores(distributed.WorkerPlugin):
        def setup(self, worker: distributed.Worker) -> None:
            if (
                hasattr(os, "sched_getaffinity")
                and len(cores := sorted(os.sched_getaffinity(0))) >= workers
            ):
                for thread in os.listdir("/proc/self/task"):  # noqa: PTH208
                    os.sched_setaffinity(int(thread), cores[int(worker.name) :: workers])

    return ShareOfCores()
