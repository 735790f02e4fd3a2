#!/usr/bin/env bash
# Trains under Slurm, one task a GPU. With `amrjax` on the PATH:
#
#     sbatch [SBATCH FLAGS] launch/slurm.sh --config NAME --workdir DIR [--config.KEY=VALUE ...]
#
# Flags given to sbatch replace those below. Keep the tasks and GPUs of a node equal, and do not
# use --gpus-per-task: JAX gives task N of a node its GPU N, so each task must see them all.
#SBATCH --job-name=amrjax
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=4
#SBATCH --time=04:00:00
#SBATCH --signal=TERM@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -uo pipefail

# Some releases of srun do not inherit --cpus-per-task.
srun --cpus-per-task="${SLURM_CPUS_PER_TASK:?submit this script with sbatch}" \
    amrjax train --cluster slurm "$@"
status=$?

# The warning before the time limit reaches the tasks alone, which save and exit with 128 + 15.
# scancel also ends this shell, so a cancelled job stays cancelled.
if ((status == 143)); then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
