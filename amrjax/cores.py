"""`map` on all cores, in order and in bounded memory."""

import collections
import itertools
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def on_all_cores(
    function: Callable[[T], R], items: Iterable[T], *, chunk: int = 1, here: int = 0
) -> Iterator[R]:
    """The first `here` items are done in this process, so that small jobs start no others."""
    rest = iter(items)
    yield from map(function, itertools.islice(rest, here))
    chunks = iter(lambda: list(itertools.islice(rest, chunk)), [])
    if first := next(chunks, None):
        yield from _in_workers(function, itertools.chain([first], chunks))


def _in_workers(function: Callable[[T], R], chunks: Iterator[list[T]]) -> Iterator[R]:
    from joblib import cpu_count  # It knows the limits of containers and schedulers.

    pending: collections.deque[Future[list[R]]] = collections.deque()
    # Forking is unsafe once TensorFlow has threads.
    pool = ProcessPoolExecutor(cores := cpu_count(), multiprocessing.get_context("spawn"), _start)
    try:
        for items in chunks:
            pending.append(pool.submit(_each, function, items))
            if len(pending) > 2 * cores:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _each(function: Callable[[T], R], items: list[T]) -> list[R]:
    return list(map(function, items))


def _start() -> None:
    """A worker dies with its parent, or at Ctrl-C, and without a traceback."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()
