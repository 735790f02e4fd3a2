"""Runs a job: it checks all the input, and then answers and writes it a piece at a time."""

import contextlib
import datetime
import hashlib
import itertools
import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from amrjax.config.ranges import require_whole_number
from amrjax.formats.entries import Entry
from amrjax.jobs import workers as dask
from amrjax.jobs.kinds import Job
from amrjax.jobs.outputs import Output, Progress, open_output
from amrjax.pipelines.base import Item, Pipeline, examples_of, unless_malformed
from amrjax.runtime.cache import content_key
from amrjax.runtime.errors import AmrjaxError
from amrjax.runtime.progress import progress_bar
from amrjax.runtime.spool import Spool
from amrjax.runtime.version import VERSION

log = logging.getLogger(__name__)
_PIECES_SORTED_TOGETHER, _SECONDS_BETWEEN_LOG_LINES = 16, 60
Piece = list[tuple[int, Item]]


class Summary(NamedTuple):
    """The number of a job's inputs, and of those that have an error in place of an answer."""

    inputs: int
    failures: int


def run_job(
    job: Job, output: str | None = None, workers: int | None = None, scheduler: str | None = None
) -> Summary:
    """Writes a record for each input, in order, to a file or else to standard output."""
    if workers is not None and (scheduler or require_whole_number("workers", workers) < 1):
        raise AmrjaxError("give either a number of workers, from 1 up, or a scheduler")
    pipeline, digest = job.pipeline(), hashlib.sha256()
    items = job.read(pipeline)
    items = items if job.on_error == "skip" else map(unless_malformed, items)
    checked = Spool(_hashed(items, digest.update))
    # A piece's size decides its batches, and so the last digits of its scores.
    progress = Progress(
        options=content_key(job.description(), VERSION, os.environ.get("AMRJAX_INT8"))
        if output
        else "",
        inputs=digest.hexdigest(),
        total=len(checked),
        piece_size=pipeline.piece_size(len(checked)),
    )
    with contextlib.ExitStack() as held:
        out = (
            held.enter_context(open_output(output, progress, job.header))
            if output
            else Output(progress, job.header)
        )
        if out.progress.pieces:
            log.info("%s has %d of %d records already", output, out.progress.written, len(checked))
        window = out.progress.piece_size * (_PIECES_SORTED_TOGETHER if output else 1)
        rest = itertools.islice(
            _pieces(checked, out.progress.piece_size, window), out.progress.pieces, None
        )
        pieces, copies = itertools.tee(rest)
        examples = (examples_of(item for _, item in piece) for piece in copies)
        answers: Iterable = map(pipeline.answer, examples)
        if (workers or scheduler) and out.progress.written < len(checked):
            answers = dask.answer_on(
                held.enter_context(dask.connect(workers, scheduler)), job, examples
            )
        report = held.enter_context(_reporting(len(checked), out.progress))
        for piece, own in zip(pieces, answers, strict=True):
            _write(job, pipeline, piece, own, out)
            report(len(piece))
        if not checked:
            out.add({}, 0)
            log.warning("%s: warning: there is nothing in it", job.input)
    if out.progress.failures:
        log.warning("Inputs without an answer: %d of %d", out.progress.failures, len(checked))
    return Summary(len(checked), out.progress.failures)


def _hashed(items: Iterable[Item], update: Callable[[bytes], None]) -> Iterator[Item]:
    for item in items:
        update(_content(item))
        yield item


def _content(item: Item) -> bytes:
    if not isinstance(item, Entry):
        return ascii(item.cause).encode()
    graph = item.example.graph
    return ascii(
        (item.example.id, item.example.source, graph and (graph.nodes, graph.edges, graph.grammar))
    ).encode()


def _pieces(items: Iterable[Item], size: int, window: int) -> Iterator[Piece]:
    """Yields inputs with their positions. Within a window, those of a like length go together."""

    def length(numbered: tuple[int, Item]) -> int:
        example = numbered[1].example if isinstance(numbered[1], Entry) else None
        return (
            len(example.source or (example.graph.nodes if example.graph else "")) if example else 0
        )

    numbered = enumerate(items)
    while some := sorted(itertools.islice(numbered, window), key=length):
        yield from (
            sorted(some[n : n + size], key=lambda x: x[0]) for n in range(0, len(some), size)
        )


def _write(job: Job, pipeline: Pipeline, piece: Piece, answers: Iterable, out: Output) -> None:
    results = dict(zip(dict(piece), pipeline.completed(piece, answers), strict=True))
    records = {position: job.formatter(result, job.nbest) for position, result in results.items()}
    out.add(records, sum(bool(result.error) for result in results.values()))


@contextlib.contextmanager
def _reporting(total: int, progress: Progress) -> Iterator[Callable[[int], None]]:
    """Shows the rate and the time left: in a bar if someone watches, and else in the log."""
    before = done = progress.written + len(progress.waiting)
    started = logged = time.monotonic()

    def report(count: int) -> None:
        nonlocal done, logged
        done, now = done + count, time.monotonic()
        bar.update(count)
        if bar.disable and now - logged > _SECONDS_BETWEEN_LOG_LINES and done < total:
            rate, logged = (done - before) / (now - started), now
            left = datetime.timedelta(seconds=round((total - done) / rate))
            log.info("%d of %d inputs, %.1f a second, %s left", done, total, rate, left)

    with progress_bar("answering", total, "inputs", done=done) as bar:
        yield report
