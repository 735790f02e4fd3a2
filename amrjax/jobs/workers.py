"""Answers a job's pieces on Dask's workers, each of which loads its models once."""

import collections
import contextlib
import functools
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from amrjax.config.user_code import EXTENSION_FILES, import_extensions
from amrjax.graphs.example import Example
from amrjax.jobs.kinds import Job
from amrjax.pipelines.base import Pipeline
from amrjax.pipelines.results import Result
from amrjax.runtime.cache import content_key
from amrjax.runtime.errors import AmrjaxError
from amrjax.runtime.extras import require_extra

if TYPE_CHECKING:
    from distributed import Client, Future

T = TypeVar("T")
log = logging.getLogger(__name__)
_PIECES_FOR_A_WORKER = 2  # One more than it works on, so that it never waits for the next.


@dataclass(frozen=True)
class _Order:
    """A job with all else that a worker needs to answer as this process would.

    Attributes:
        job: The job.
        key: A hash of its description, by which a worker knows that it has the same models.
        extensions: The files that were given to `--import`.
        int8: The value of `AMRJAX_INT8`.
    """

    job: Job
    key: str
    extensions: tuple[Path, ...]
    int8: str | None


class Cluster:
    """The workers of one job."""

    def __init__(self, client: "Client", job: Job) -> None:
        self._client, key = client, content_key(job.description())
        extensions, int8 = tuple(EXTENSION_FILES), os.environ.get("AMRJAX_INT8")
        self._order = _Order(job.for_workers(), key, extensions, int8)
        if not client.nthreads():
            log.info("Waiting for workers")

    def piece_size(self, inputs: int) -> int:
        """Asks a worker for `Pipeline.piece_size`, since it may have a GPU where we have none."""
        return _result(self._client.submit(_piece_size, self._order, inputs, pure=False))

    def answer(self, pieces: Iterable[Sequence[Example]]) -> Iterator[list[Result]]:
        """Yields each piece's results, in order. Dask gives a dead worker's piece to another."""
        client, pending = self._client, collections.deque["Future"]()
        for piece in pieces:
            pending.append(client.submit(_answer, self._order, _Opaque(piece), pure=False))
            while len(pending) > _PIECES_FOR_A_WORKER * max(sum(client.nthreads().values()), 1):
                yield _result(pending.popleft())
        while pending:
            yield _result(pending.popleft())


@contextlib.contextmanager
def connect(job: Job, workers: int | None, scheduler: str | None) -> Iterator[Cluster]:
    """Starts local workers, which share the cores, or connects to a cluster's scheduler."""
    require_extra("dask", "distributed", "cryptography")
    import distributed

    if scheduler:
        with distributed.Client(scheduler, set_as_default=False) as client:
            yield Cluster(client, job)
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
        yield Cluster(client, job)


def _result(future: "Future[T]") -> T:
    import distributed

    try:
        return future.result()
    except distributed.KilledWorker:
        raise AmrjaxError("several workers died on the same inputs, perhaps for memory") from None
    except CancelledError:
        raise AmrjaxError("the cluster was lost; with --output, the same command goes on") from None


class _Opaque:
    """Holds examples, so that Dask does not search through them for tasks."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples


def _answer(order: _Order, piece: _Opaque) -> list[Result]:
    return _pipeline(order).answer(piece.examples)


def _piece_size(order: _Order, inputs: int) -> int:
    return _pipeline(order).piece_size(inputs)


@functools.lru_cache(1)
def _pipeline(order: _Order) -> Pipeline:
    os.environ.pop("AMRJAX_INT8", None)
    os.environ.update({} if order.int8 is None else {"AMRJAX_INT8": order.int8})
    for path in (x for x in order.extensions if x not in EXTENSION_FILES):
        import_extensions(path)
    if content_key(order.job.description()) != order.key:
        raise AmrjaxError(f"a worker finds another model than this job's at {order.job.model}")
    return order.job.pipeline()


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
