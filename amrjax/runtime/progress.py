"""Progress bars, which show in a terminal and in a notebook, and never in a log file."""

import contextlib
import contextvars
import sys
import threading
from collections.abc import Iterator

from tqdm import tqdm

_DELAY_SECONDS = 1  # A call that is quicker shows no bar.
_inside_a_bar = contextvars.ContextVar("inside_a_bar", default=False)
_job = contextvars.ContextVar("job", default="")


@contextlib.contextmanager
def part_of(total: int, done: int) -> Iterator[None]:
    """Makes progress bars inside a `with` block also show that `done` of `total` are finished.

    This is for a large job that is processed in chunks, each with a bar of its own.
    """
    token = _job.set(f" ({done:,} of {total:,} done before this)" if done else "")
    try:
        yield
    finally:
        _job.reset(token)


@contextlib.contextmanager
def progress_bar(
    description: str, total: int, unit: str, *, done: int = 0, enabled: bool = True
) -> Iterator[tqdm]:
    """Shows a bar on standard error, unless another bar is already showing.

    Its clock keeps running between updates, so that a long compilation does not look like a hang.
    """
    bar = tqdm(
        desc=description + _job.get(),
        total=total,
        initial=done,
        unit=f" {unit}",
        disable=not (enabled and is_watched()) or _inside_a_bar.get(),
        delay=_DELAY_SECONDS,
        miniters=0,
        smoothing=0,
        dynamic_ncols=True,
        leave=False,
    )
    finished, token = threading.Event(), _inside_a_bar.set(True)

    def tick() -> None:
        while not finished.wait(_DELAY_SECONDS):
            bar.update(0)

    clock = threading.Thread(target=tick, daemon=True)
    clock.start()
    try:
        yield bar
    finally:
        finished.set()
        clock.join()
        _inside_a_bar.reset(token)
        bar.close()


def is_watched() -> bool:
    """Returns whether standard error is a terminal or a notebook."""
    return sys.stderr.isatty() or "ipykernel" in sys.modules
