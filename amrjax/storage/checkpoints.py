"""Saves a run's latest and best training states atomically, with Orbax."""

import contextlib
import logging
from collections.abc import Iterator, Sequence
from typing import Any

import jax
import orbax.checkpoint as ocp
from etils import epath

from amrjax.runtime.errors import InputError
from amrjax.runtime.files import is_local


class _LastAndBest:
    """An Orbax `PreservationPolicy` that keeps the latest checkpoints and the best one."""

    def __init__(self, last: int) -> None:
        self.last, self.best = last, 0

    def should_preserve(self, checkpoints: Sequence[Any], *, context: Any) -> list[bool]:
        kept = {self.best, *sorted(x.step for x in checkpoints)[-self.last :]}
        return [x.step in kept for x in checkpoints]


class Checkpoints:
    """A folder of checkpoints, each with weights, optimiser state and early-stopping state."""

    def __init__(self, folder: epath.Path, keep: int | None = None) -> None:
        """Opens a folder of checkpoints, of which the last `keep` and the best are kept.

        If `keep` is None, the folder is opened read-only.
        """
        self._folder, self._policy = folder, _LastAndBest(keep) if keep else None
        options = ocp.CheckpointManagerOptions(
            preservation_policy=self._policy,
            read_only=not keep,
            create=bool(keep),
            cleanup_tmp_directories=bool(keep),
        )
        place = folder.resolve() if is_local(folder) else folder
        with _without_routine_warnings():
            self._manager = ocp.CheckpointManager(place, options=options)

    def __enter__(self) -> "Checkpoints":
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        if kind is None or jax.process_count() == 1:  # A failed host cannot wait for the others.
            with self._saving():
                self._manager.close()

    def steps(self) -> list[int]:
        """Returns the steps of the complete checkpoints, in order."""
        return sorted(self._manager.all_steps())

    def save(self, step: int, arrays: dict[str, Any], progress: dict[str, Any], best: int) -> None:
        """Saves a checkpoint, and then deletes older ones, except the one at step `best`."""
        assert self._policy, "the folder is only read"
        items = {name: ocp.args.StandardSave(tree) for name, tree in arrays.items()}
        with self._saving():
            self._manager.wait_until_finished()
            self._policy.best = best
            self._manager.save(
                step, args=ocp.args.Composite(**items, progress=ocp.args.JsonSave(progress))
            )
            if jax.default_backend() == "cpu":  # A step during the write would copy the state.
                self._manager.wait_until_finished()

    def raise_if_save_failed(self) -> None:
        """Raises the error from a background save that has failed, without waiting for any save."""
        # Orbax's `check_for_errors` would hide it from the thread that deletes older checkpoints.
        if not self._manager.is_saving_in_progress():
            with self._saving():
                self._manager.wait_until_finished()

    def restore_arrays(self, step: int, item: str, layout: Any) -> Any:
        """Restores the weights (`item="params"`) or the optimiser state (`item="optimiser"`).

        `layout` gives each array's shape, dtype and sharding. The checkpoint may have been saved
        with a different sharding or number of devices.
        """
        return self._restore(step, item, ocp.args.StandardRestore(layout))

    def restore_progress(self, step: int) -> dict[str, Any]:
        """Restores the early-stopping state."""
        return self._restore(step, "progress", ocp.args.JsonRestore())

    def _restore(self, step: int, item: str, arguments: Any) -> Any:
        try:
            return self._manager.restore(step, args=ocp.args.Composite(**{item: arguments}))[item]
        except Exception as error:  # Orbax and TensorStore raise many kinds, even the base class.
            cause = f"the checkpoint cannot be read ({_brief(error)}); if it is damaged, delete it"
            raise InputError(str(self._folder / str(step)), None, cause) from error

    @contextlib.contextmanager
    def _saving(self) -> Iterator[None]:
        try:
            with _without_routine_warnings():
                yield
        except (OSError, ValueError) as error:
            cause = f"a checkpoint could not be written ({_brief(error)})"
            remedy = "The earlier ones are intact. If the disk is full, make room, and resume"
            raise InputError(str(self._folder), None, f"{cause}. {remedy}") from error


@contextlib.contextmanager
def _without_routine_warnings() -> Iterator[None]:
    """Hides Orbax's warnings about read-only folders and slow saves, within a `with` block."""

    def is_unusual(record: logging.LogRecord) -> bool:
        message = str(record.msg).replace("_", " ")
        return "read only" not in message and "Waiting for previous save" not in message

    logging.getLogger("absl").addFilter(is_unusual)
    try:
        yield
    finally:
        logging.getLogger("absl").removeFilter(is_unusual)


def _brief(error: Exception) -> str:
    return " ".join(str(error).partition(" [source locations")[0].split())[:400]
