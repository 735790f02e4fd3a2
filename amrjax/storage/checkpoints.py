"""The last few states of a run and its best, written atomically by Orbax."""

import contextlib
import logging
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import jax
import orbax.checkpoint as ocp
from etils import epath

from amrjax.errors import InputError
from amrjax.files import is_local


class _LastAndBest:
    """Orbax's `PreservationPolicy`."""

    def __init__(self, last: int) -> None:
        self.last, self.best = last, 0

    def should_preserve(self, checkpoints: Sequence[Any], *, context: Any) -> list[bool]:
        kept = {self.best, *sorted(x.step for x in checkpoints)[-self.last :]}
        return [x.step in kept for x in checkpoints]


class Checkpoints:
    """Each holds `params`, the `optimiser`'s state, and plain values about the run's `progress`."""

    def __init__(self, folder: epath.Path, keep: int | None = None) -> None:
        """Without `keep`, the folder is only read."""
        self._folder, self._policy = folder, _LastAndBest(keep) if keep else None
        logging.getLogger("absl").addFilter(_is_news)
        logging.getLogger("asyncio").addFilter(_is_no_abandoned_write)
        if keep and sys.unraisablehook is sys.__unraisablehook__:
            sys.unraisablehook = _ignore_late_writes
        options = ocp.CheckpointManagerOptions(
            preservation_policy=self._policy,
            read_only=not keep,
            create=bool(keep),
            cleanup_tmp_directories=bool(keep),
        )
        place = folder.resolve() if is_local(folder) else folder
        self._manager = ocp.CheckpointManager(place, options=options)

    def __enter__(self) -> "Checkpoints":
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        if kind is None or jax.process_count() == 1:  # A failed host cannot wait for the others.
            with self._saving():
                self._manager.close()

    def steps(self) -> list[int]:
        return sorted(self._manager.all_steps())

    def save(self, step: int, arrays: dict[str, Any], progress: dict[str, Any], best: int) -> None:
        """Once it is whole, older ones are deleted, but for that of step `best`."""
        assert self._policy, "the folder is only read"
        items = {name: ocp.args.StandardSave(tree) for name, tree in arrays.items()}
        with self._saving():
            self._manager.wait_until_finished()
            self._policy.best = best
            self._manager.save(
                step, args=ocp.args.Composite(**items, progress=ocp.args.JsonSave(progress))
            )
            if jax.default_backend() == "cpu":  # A step beside the write would copy the state.
                self._manager.wait_until_finished()

    def require_written(self) -> None:
        """Raises the error of a save that has failed in the background, without waiting."""
        # Orbax's `check_for_errors` would hide it from the thread that deletes older checkpoints.
        if not self._manager.is_saving_in_progress():
            with self._saving():
                self._manager.wait_until_finished()

    def arrays(self, step: int, item: str, layout: Any) -> Any:
        """`params` or `optimiser`, placed as `layout` says, whatever devices wrote it."""
        return self._restore(step, item, ocp.args.StandardRestore(layout))

    def progress(self, step: int) -> dict[str, Any]:
        return self._restore(step, "progress", ocp.args.JsonRestore())

    def _restore(self, step: int, item: str, how: Any) -> Any:
        try:
            return self._manager.restore(step, args=ocp.args.Composite(**{item: how}))[item]
        except Exception as error:  # Orbax and TensorStore raise many kinds, even the base class.
            cause = f"the checkpoint cannot be read ({_brief(error)}); if it is damaged, delete it"
            raise InputError(str(self._folder / str(step)), None, cause) from error

    @contextlib.contextmanager
    def _saving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            cause = f"a checkpoint could not be written ({_brief(error)})"
            cure = "The earlier ones are intact. If the disk is full, make room, and resume"
            raise InputError(str(self._folder), None, f"{cause}. {cure}") from error


def _is_news(record: logging.LogRecord) -> bool:
    """Orbax logs a failed write in each thread before raising it, and warns of normal use."""
    said = str(record.msg).replace("_", " ")
    return not (record.exc_info or "read only" in said or "Waiting for previous save" in said)


def _is_no_abandoned_write(record: logging.LogRecord) -> bool:
    return not ("never retrieved" in (said := record.getMessage()) and "orbax" in said)


def _ignore_late_writes(unraisable: "sys.UnraisableHookArgs") -> None:
    """After one write fails, TensorStore reports the others to a loop that Orbax has closed."""
    if str(unraisable.exc_value) != "Event loop is closed":
        sys.__unraisablehook__(unraisable)


def _brief(error: Exception) -> str:
    return " ".join(str(error).partition(" [source locations")[0].split())[:400]
