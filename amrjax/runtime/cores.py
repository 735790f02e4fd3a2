"""Maps a function over items on all cores, in order and in bounded memory."""

import collections
import itertools
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import TypeVar

from joblib.externals import loky

T = TypeVar("T")
R = TypeVar("R")


def parallel_map(
    function: Callable[[T], R], items: Iterable[T], *, chunk: int = 1, serial: int = 0
) -> Iterator[R]:
    """Yields the function's result for each item, sending workers `chunk` items at a time.

    The first `serial` items are done in this process, so that a small job starts no workers.
    """
    rest = iter(items)
    yield from map(function, itertools.islice(rest, serial))
    chunks = iter(lambda: list(itertools.islice(rest, chunk)), [])
    if first := next(chunks, None):
        yield from _map_in_workers(function, itertools.chain([first], chunks))


def _map_in_workers(function: Callable[[T], R], chunks: Iterator[list[T]]) -> Iterator[R]:
    # Forking is unsafe once TensorFlow has threads, and the standard library's other ways to start
    # a worker run the user's script again. loky does neither, and knows a container's CPU limit.
    cores, pending = loky.cpu_count(), collections.deque[Future[list[R]]]()
    pool = loky.ProcessPoolExecutor(cores, initializer=_start_worker, initargs=(os.getpid(),))
    try:
        for items in chunks:
            pending.append(pool.submit(_map_chunk, function, items))
            if len(pending) > 2 * cores:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    finally:
        pool.shutdown(kill_workers=bool(pending))


def _map_chunk(function: Callable[[T], R], items: list[T]) -> list[R]:
    return list(map(function, items))


def _start_worker(parent: int) -> None:
    """Makes a worker exit without a traceback at Ctrl-C, or when its parent dies."""

    def watch_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch_parent, daemon=True).start()
