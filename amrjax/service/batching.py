"""Runs the requests that arrive together as one job of a pipeline, in one thread."""

import dataclasses
import itertools
import threading
from collections.abc import Hashable, Sequence
from concurrent.futures import Future
from typing import NamedTuple

from amrjax.formats.entries import Entry
from amrjax.pipelines.base import Pipeline
from amrjax.pipelines.results import Result
from amrjax.runtime.errors import InputError

Item = Entry | InputError


class QueueFull(Exception):
    """Raised for a request that would put too many inputs in the queue."""


class _Request(NamedTuple):
    key: Hashable
    pipeline: Pipeline
    items: Sequence[Item]
    future: Future[list[Result]]


class Batcher:
    """A queue of requests. Those that wait while a job runs make up the next job.

    Args:
        most_waiting: The most inputs that may wait or be at work.
    """

    def __init__(self, most_waiting: int) -> None:
        self._most_waiting, self._queue = most_waiting, list[_Request]()
        self._changed, self.waiting = threading.Condition(), 0
        threading.Thread(target=self._work, name="amrjax-batcher", daemon=True).start()

    def submit(
        self, key: Hashable, pipeline: Pipeline, items: Sequence[Item]
    ) -> Future[list[Result]]:
        """Queues inputs. Requests with equal keys must have pipelines that do the same."""
        request = _Request(key, pipeline, [*map(_numbered, itertools.count(1), items)], Future())
        with self._changed:
            if self.waiting + len(items) > self._most_waiting:
                raise QueueFull
            self.waiting += len(items)
            self._queue.append(request)
            self._changed.notify()
        return request.future

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._queue)
                key = self._queue[0].key
                job = [x for x in self._queue if x.key == key]
                self._queue = [x for x in self._queue if x.key != key]
            _answer([x for x in job if x.future.set_running_or_notify_cancel()])
            with self._changed:
                self.waiting -= sum(len(x.items) for x in job)


def _answer(job: Sequence[_Request]) -> None:
    if not job:
        return
    try:
        results = iter([*job[0].pipeline.run([x for own in job for x in own.items], skip=True)])
    except Exception as error:
        if len(job) == 1:
            job[0].future.set_exception(error)
        else:  # One client's failure must not be another's.
            for request in job:
                _answer([request])
    else:
        for request in job:
            request.future.set_result([next(results) for _ in request.items])


def _numbered(position: int, item: Item) -> Item:
    """Gives an input without an id its position in its own request, and not in the job."""
    if isinstance(item, InputError):
        item.id = item.id or str(position)
        return item
    example = dataclasses.replace(item.example, id=item.example.id or str(position))
    return dataclasses.replace(item, example=example)
