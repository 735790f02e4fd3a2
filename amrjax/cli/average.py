"""`amrjax average`: the mean of a run's last checkpoints, as a model folder."""

import logging

from etils import epath

from amrjax.errors import InputError
from amrjax.storage import snapshots
from amrjax.storage.model_folder import save_model
from amrjax.storage.work_folder import WorkFolder

log = logging.getLogger(__name__)


def average(path: str, last: int | None, output: str) -> None:
    work, folder = WorkFolder.around(path), epath.Path(output).expanduser()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(output, None, "something is here already; give a new folder")
    steps = snapshots.require_checkpoints(work)
    if last and last > len(steps):
        cause = f"it has {len(steps)} checkpoints, not {last}; train.keep_checkpoints sets how many"
        raise InputError(path, None, cause)
    steps = steps[-last:] if last else steps
    save_model(folder, snapshots.average(work, steps))
    log.info("The mean of steps %s is in %s", ", ".join(map(str, steps)), folder)
