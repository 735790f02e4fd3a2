"""Joins the processes of a multi-host job, and passes small values between them.

Process 0 is called the leader. It prepares the data first, logs, and writes every file except
checkpoints, which all processes write.
"""

import contextlib
import itertools
import json
import logging
import os
import sys
import traceback
import uuid
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple, NoReturn, TypeVar

import jax
import numpy as np
from etils import epath
from jax.experimental.compilation_cache.compilation_cache import reset_cache
from jax.experimental.multihost_utils import process_allgather
from orbax.checkpoint.multihost import get_barrier_sync_fn

from amrjax.runtime.errors import AmrjaxError
from amrjax.runtime.remote import explaining_bucket_errors

log = logging.getLogger(__name__)
T = TypeVar("T")
_SLURM = [f"SLURM_{name}" for name in "JOB_ID STEP_NODELIST NTASKS PROCID LOCALID".split()]
_HEARTBEAT_SECONDS = 60
_BARRIER_TIMEOUT_MS = 7 * 24 * 3_600_000  # A dead host is noticed by its heartbeat, not by this.
_barriers = itertools.count()


class Cluster(NamedTuple):
    """Says how to find the other processes of a multi-host job.

    If no field is set, this process runs alone.
    """

    detect: Literal["slurm", "auto"] | None = None
    coordinator: str | None = None
    processes: int | None = None
    process_id: int | None = None


@contextlib.contextmanager
def join_cluster(cluster: Cluster) -> Iterator[None]:
    """Connects this process to a multi-host JAX job, for use in a `with` statement.

    In such a job, an error inside the `with` block ends this process at once.
    """
    if cluster == Cluster():
        yield
        return
    _initialise(cluster)
    if not is_leader():
        logging.getLogger("amrjax").setLevel(logging.ERROR)
    try:
        with explaining_bucket_errors():
            yield
    except (AmrjaxError, OSError) as error:
        _exit_now(f"process {jax.process_index()}: {error}")
    except BaseException:
        _exit_now(traceback.format_exc())


def is_leader() -> bool:
    """Returns whether this is process 0, or a process that works alone."""
    return not jax.distributed.is_initialized() or jax.process_index() == 0


def has_others() -> bool:
    """Returns whether this process is one of several in a job."""
    return jax.distributed.is_initialized() and jax.process_count() > 1


def gather(value: T) -> list[T]:
    """Gathers one JSON-serialisable value from every process, and returns the list to all.

    It waits for slow processes, however long they take.
    """
    if not jax.distributed.is_initialized():
        return [value]
    # Collectives give up on a late process within minutes, so all meet at a barrier first.
    get_barrier_sync_fn()(key=f"amrjax_{next(_barriers)}", timeout_ms=_BARRIER_TIMEOUT_MS)
    text = json.dumps(value).encode()
    size = 1 << int(process_allgather(np.int32(len(text))).max()).bit_length()
    texts = process_allgather(np.frombuffer(text.ljust(size), np.uint8))
    return [json.loads(row.tobytes()) for row in texts]


def on_leader(function: Callable[[], T]) -> T:
    """Runs a function on process 0 only, and gives every process its result or its error."""
    if not jax.distributed.is_initialized():
        return function()
    outcome: dict[str, Any] = {}
    try:
        outcome["result"] = function() if is_leader() else None
    except AmrjaxError as error:
        outcome["error"] = str(error)
    if "error" in (outcome := gather(outcome)[0]):
        raise AmrjaxError(outcome["error"])
    return outcome["result"]


def forgo_unshared_cache() -> None:
    """Turns the cache off in a job on GPUs whose hosts do not all see the same folder.

    XLA divides the autotuning of a program among the processes, and each waits for the others'
    results. Only process 0 writes JAX's cache. So with a folder of its own, it would find the
    program there on a second run, skip its share, and leave the others waiting.
    """
    if not has_others() or jax.default_backend() != "gpu":
        return
    name = jax.config.values["jax_compilation_cache_dir"]
    if all(gather(bool(name))) and _is_shared(epath.Path(name)):
        return
    log.warning("warning: the hosts share no cache folder, so compiled programs are not kept")
    jax.config.update("jax_enable_compilation_cache", False)
    reset_cache()


def _is_shared(folder: epath.Path) -> bool:
    def leave_marker() -> str:
        folder.mkdir(parents=True, exist_ok=True)
        (marker := folder / f"shared-{uuid.uuid4().hex}").write_bytes(b"")
        return marker.name

    marker = folder / on_leader(leave_marker)
    is_shared = all(gather(marker.exists()))
    on_leader(marker.unlink)
    return is_shared


def _initialise(cluster: Cluster) -> None:
    detect, coordinator, processes, process_id = cluster
    if detect is None and None in cluster[1:]:
        raise AmrjaxError("give all of --coordinator, --processes and --process-id, or --cluster")
    if detect == "slurm" and (missing := [name for name in _SLURM if name not in os.environ]):
        raise AmrjaxError(f"--cluster slurm must be started by srun: {missing[0]} is not set")
    host, _, port = (coordinator or "").rpartition(":")
    if coordinator is not None and not (host and port.isdecimal()):
        raise AmrjaxError(f"--coordinator takes HOST:PORT, not {coordinator!r}")
    # That service would swallow SIGTERM, which the training loop answers itself.
    jax.config.update("jax_enable_preemption_service", False)
    try:
        jax.distributed.initialize(
            coordinator,
            processes,
            process_id,
            # Only None lets JAX try every method, which can query a cloud's metadata service.
            cluster_detection_method=None if detect == "auto" else detect or "deactivate",
            coordinator_bind_address=coordinator if host in ("127.0.0.1", "localhost") else None,
            heartbeat_timeout_seconds=_HEARTBEAT_SECONDS,
        )
    except ValueError as error:
        raise AmrjaxError(f"the cluster cannot be joined: {error}") from None


def _exit_now(message: str) -> NoReturn:
    """Prints the message and exits at once. A normal exit would deadlock with the other hosts."""
    print(message, file=sys.stderr, flush=True)
    os._exit(1)
