"""Runs a job: it checks all the input, and then answers and writes it a piece at a time."""

import contextlib
import datetime
import functools
import hashlib
import itertools
import logging
import time
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from amrjax.config.ranges import require_whole_number
from amrjax.formats.entries import Entry
from amrjax.jobs.kinds import Job
from amrjax.jobs.outputs import Output, Progress, open_output, output_file
from amrjax.jobs.workers import Cluster, connect
from amrjax.pipelines.base import Item, Pipeline, examples_of, unless_malformed
from amrjax.pipelines.results import Result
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
    path, pipeline = output_file(output), job.pipeline()
    items, input_hash = _checked(job, pipeline)
    with contextlib.ExitStack() as held:
        start_cluster = functools.cache(
            lambda: held.enter_context(connect(job, workers, scheduler))
        )
        # A piece's size decides its batches, and so the last digits of its scores.
        size = (start_cluster() if scheduler else pipeline).piece_size(len(items))
        options = content_key(job.description(), VERSION) if path else ""
        new = Progress(options=options, inputs=input_hash, piece_size=size)
        out = held.enter_context(open_output(path, new, job.header))
        progress = out.progress
        if progress.pieces:
            log.info("%s has %d of %d records already", output, progress.written, len(items))
        window = progress.piece_size * (_PIECES_SORTED_TOGETHER if path else 1)
        pieces = itertools.islice(
            _pieces(items, progress.piece_size, window), progress.pieces, None
        )
        needs_workers = (workers or scheduler) and progress.written < len(items)
        with _reporting(len(items), progress) as report:
            for piece, answers in _answered(pieces, start_cluster() if needs_workers else pipeline):
                _write(job, pipeline, piece, answers, out)
                report(len(piece))
        if not items and not progress.pieces:
            out.add({}, 0)
            log.warning("%s: warning: there is nothing in it", job.input)
    if progress.failures:
        log.warning("Inputs without an answer: %d of %d", progress.failures, len(items))
    return Summary(len(items), progress.failures)


def _checked(job: Job, pipeline: Pipeline) -> tuple[Spool[Item], str]:
    """Reads all of a job's input, and returns it with a hash of what reaches the records."""
    digest = hashlib.sha256()

    def hashed(item: Item) -> Item:
        digest.update(ascii((item.line, _content(item))).encode())
        return item if job.on_error == "skip" else unless_malformed(item)

    return Spool(map(hashed, job.read(pipeline))), digest.hexdigest()


def _content(item: Item) -> object:
    if not isinstance(item, Entry):
        return item.id, item.cause
    return item.example.to_json(), item.example.warnings, item.example.start


def _answered(
    pieces: Iterable[Piece], where: Pipeline | Cluster
) -> Iterator[tuple[Piece, list[Result]]]:
    """Yields each piece with its results. A cluster works on several pieces at once."""
    pieces, copies = itertools.tee(pieces)
    examples = (examples_of(item for _, item in piece) for piece in copies)
    answers = where.answer(examples) if isinstance(where, Cluster) else map(where.answer, examples)
    return zip(pieces, answers, strict=True)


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


def _write(job: Job, pipeline: Pipeline, piece: Piece, answers: list[Result], out: Output) -> None:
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
