"""What a run tells its user: the progress bar, and lines for the logs."""

import contextlib
import datetime
import logging
import math
import time
from collections.abc import Iterator

import jax
from etils import epath
from rich import progress
from rich.console import Console

from amrjax.devices import hosts
from amrjax.settings import Settings
from amrjax.training.losses import Diverged, Sums
from amrjax.training.metrics_log import MetricsLog
from amrjax.training.optimiser import learning_rate

log = logging.getLogger(__name__)


class Reporter:
    """Fetches each step's sums a step late, so that the device always has work."""

    def __init__(self, metrics: epath.Path, settings: Settings, start: int) -> None:
        self._settings, self._log = settings, MetricsLog(metrics, start) if hosts.leads() else None
        self._step, self._line = start, dict[str, float]()
        self._pending: tuple[int, Sums] | None = None
        self._window: list[tuple[float, ...]] = []
        self._since = time.monotonic()
        console = Console(stderr=True)
        self._bar = progress.Progress(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TextColumn("{task.description}"),
            progress.TimeRemainingColumn(),
            console=console,
            disable=not (console.is_terminal and hosts.leads()),
            speed_estimate_period=300,
        )
        self._task = self._bar.add_task("compiling", total=settings.train.steps, completed=start)

    def __enter__(self) -> "Reporter":
        if not self._bar.disable:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()
        if self._log:
            self._log.close()

    def add(self, step: int, sums: Sums) -> None:
        self._catch_up()
        self._write_line()
        self._pending = (step, sums)

    @contextlib.contextmanager
    def evaluating(self) -> Iterator[dict[str, float]]:
        """Gives a place for the last step's dev scores. The time does not count as training."""
        self._catch_up()
        started, scores = time.monotonic(), dict[str, float]()
        yield scores
        self._since += time.monotonic() - started
        self._line |= scores
        log.info("step %d: %s", self._step, ", ".join(f"{k} {v:.2f}" for k, v in scores.items()))

    def flush(self) -> None:
        """Writes all steps so far, as a checkpoint needs."""
        self._catch_up()
        self._write_line()
        if self._log:
            self._log.flush()

    def _catch_up(self) -> None:
        """Waits for the last step, and raises if its loss is not finite."""
        if self._pending is None:
            return
        (step, sums), self._pending = jax.device_get(self._pending), None
        if not math.isfinite(sums.loss):
            raise Diverged(f"the loss is {sums.loss} at step {step}")
        self._step = step
        self._window.append(tuple(map(float, sums)))
        self._bar.update(self._task, completed=step)
        if step % self._settings.train.log_every == 0 or step == self._settings.train.steps:
            self._close_window(step)

    def _write_line(self) -> None:
        if self._line and self._log:
            self._log.write(self._step, self._line)
        self._line = {}

    def _close_window(self, step: int) -> None:
        now, steps, model = time.monotonic(), len(self._window), self._settings.model
        loss, word, node, edge, tokens = map(sum, zip(*self._window, strict=True))
        seconds, self._since, self._window = now - self._since, now, []
        values = {"loss": loss / tokens, "word_loss": word / tokens}
        if model.node_prediction:
            values["node_loss"] = node / tokens
        if model.edge_prediction:
            values["edge_loss"] = edge / tokens
        values["learning_rate"] = float(learning_rate(step, self._settings))
        self._line = {**values, "tokens_per_second": tokens / seconds}
        summary = f"loss {loss / tokens:.3f}, {tokens / seconds:,.0f} tokens/s"
        self._bar.update(self._task, description=summary)
        if self._bar.disable:
            total = self._settings.train.steps
            left = datetime.timedelta(seconds=round((total - step) * seconds / steps))
            log.info("step %d of %d: %s, %s left", step, total, summary, left)
