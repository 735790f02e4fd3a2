"""Reports a run's progress, in a progress bar and in the logs."""

import contextlib
import datetime
import logging
import math
import time
from collections.abc import Iterator

import jax
from etils import epath

from amrjax.config.settings import Settings
from amrjax.runtime import hosts
from amrjax.runtime.progress import progress_bar
from amrjax.training.metrics_log import MetricsLog
from amrjax.training.objective import DivergedError, LossSums, auxiliary_terms
from amrjax.training.optimiser import learning_rate

log = logging.getLogger(__name__)


class Reporter:
    """Logs the training losses and dev scores, and shows the progress bar.

    Each step's losses are fetched during the next step, so that the device never waits for the
    host.
    """

    def __init__(self, metrics: epath.Path, settings: Settings, start: int) -> None:
        self._settings, self._log = (
            settings,
            MetricsLog(metrics, start) if hosts.is_leader() else None,
        )
        self._step, self._line, self._shown = start, dict[str, float](), dict[str, str]()
        self._pending: tuple[int, LossSums] | None = None
        self._window: list[LossSums] = []
        self._since, self._open = time.monotonic(), contextlib.ExitStack()

    def __enter__(self) -> "Reporter":
        steps, is_shown = self._settings.train.steps, hosts.is_leader()
        bar = progress_bar("compiling", steps, "steps", done=self._step, enabled=is_shown)
        self._bar = self._open.enter_context(bar)
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()
        if self._log:
            self._log.close()

    def add(self, step: int, sums: LossSums) -> None:
        """Queues a step's losses for logging, without waiting for the device to compute them."""
        self._fetch_pending()
        self._write_line()
        self._pending = (step, sums)

    @contextlib.contextmanager
    def evaluating(self) -> Iterator[dict[str, float]]:
        """Wraps a dev evaluation, giving the caller a dict to fill with the scores to log.

        The time spent in the `with` block is left out of the training speed.
        """
        self._fetch_pending()
        started, scores = time.monotonic(), dict[str, float]()
        yield scores
        self._since += time.monotonic() - started
        self._line |= scores
        name = f"dev_{self._settings.train.dev_score}"
        self._show(dev=f"{name} {scores[name]:.2f}")
        log.info("step %d: %s", self._step, ", ".join(f"{k} {v:.2f}" for k, v in scores.items()))

    def flush(self) -> None:
        """Writes all pending metrics to the log. Call it before saving a checkpoint."""
        self._fetch_pending()
        self._write_line()
        if self._log:
            self._log.flush()

    def _fetch_pending(self) -> None:
        """Waits for the last step's losses, and raises an error if they are not finite."""
        if self._pending is None:
            return
        (step, sums), self._pending = jax.device_get(self._pending), None
        if not math.isfinite(sums.total):
            raise DivergedError(f"the loss is {sums.total} at step {step}")
        self._step = step
        self._window.append(sums)
        self._bar.set_description_str("training", refresh=False)
        self._bar.update()
        if step % self._settings.train.log_every == 0 or step == self._settings.train.steps:
            self._summarise_window(step)

    def _write_line(self) -> None:
        if self._line and self._log:
            self._log.write(self._step, self._line)
        self._line = {}

    def _summarise_window(self, step: int) -> None:
        """Averages the losses and the speed over the steps since the last log line.

        The averages become the next line of the metrics log.
        """
        now, steps = time.monotonic(), len(self._window)
        total, terms, tokens = jax.tree.map(lambda *xs: sum(map(float, xs)), *self._window)
        seconds, self._since, self._window = now - self._since, now, []
        names = ("word", *auxiliary_terms(self._settings))
        self._line = {
            "loss": total / tokens,
            **{f"{name}_loss": terms[name] / tokens for name in names},
            "learning_rate": float(learning_rate(step, self._settings)),
            "tokens_per_second": tokens / seconds,
        }
        summary = f"loss {total / tokens:.3f}, {tokens / seconds:,.0f} tokens/s"
        self._show(training=summary)
        if self._bar.disable:
            last = self._settings.train.steps
            left = datetime.timedelta(seconds=round((last - step) * seconds / steps))
            log.info("step %d of %d: %s, %s left", step, last, summary, left)

    def _show(self, **texts: str) -> None:
        self._shown |= texts
        self._bar.set_postfix_str(", ".join(self._shown.values()), refresh=False)
