"""Averages a run's last checkpoints into a new model folder."""

from amrjax.runtime.errors import InputError
from amrjax.storage import snapshots
from amrjax.storage.model_folder import require_new_folder, save_model
from amrjax.storage.work_folder import WorkFolder


def average_run(path: str, last: int | None, output: str) -> list[int]:
    """Averages the last `last` checkpoints, or all of them, and returns their steps."""
    work, folder = WorkFolder.around(path), require_new_folder(output)
    steps = snapshots.require_checkpoints(work)
    if last and last > len(steps):
        cause = f"it has {len(steps)} checkpoints, not {last}; train.keep_checkpoints sets how many"
        raise InputError(path, None, cause)
    steps = steps[-last:] if last else steps
    save_model(folder, snapshots.average_checkpoints(work, steps))
    return steps
