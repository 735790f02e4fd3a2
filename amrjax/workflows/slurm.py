"""Submits a sweep's unfinished runs as a Slurm job array."""

import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from amrjax.runtime.errors import AmrjaxError


def submit_array(command: Sequence[str], indices: Sequence[int], folder: Path, flags: str) -> None:
    """Submits one task for each index, which runs `amrjax COMMAND --index=INDEX`.

    `flags` are the user's own flags for `sbatch`, and the tasks' logs go to `folder`.
    """
    try:
        user_flags = shlex.split(flags)
    except ValueError as error:
        raise AmrjaxError(f"--slurm cannot be split into flags: {error}") from None
    folder.mkdir(parents=True, exist_ok=True)
    task = shlex.join([sys.executable, "-m", "amrjax", *command])
    sbatch = [
        *("sbatch", "--job-name=amrjax-sweep", f"--array={','.join(map(str, indices))}"),
        f"--output={str(folder).replace('%', '%%')}/slurm-%A_%a.out",
        "--signal=B:TERM@300",
        *user_flags,
        f'--wrap=exec {task} --index="$SLURM_ARRAY_TASK_ID"',
    ]
    if subprocess.run(sbatch).returncode:
        raise AmrjaxError("sbatch refused the job")
