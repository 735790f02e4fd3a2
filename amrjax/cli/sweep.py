"""`amrjax sweep`: an experiment's runs, here or under Slurm, and its table."""

import dataclasses
import json
import logging
import shlex
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import filelock

from amrjax.cache import are_unchanged
from amrjax.cli.score import Scoring, print_comparison
from amrjax.errors import AmrjaxError
from amrjax.evaluation.significance import Outputs, compare
from amrjax.experiments import Job, read_experiment
from amrjax.files import write_atomically
from amrjax.storage.config_file import read_config, validate
from amrjax.storage.work_folder import WorkFolder

log = logging.getLogger(__name__)


class Sweep:
    """A run has finished when its folder has the scores of this very config and data."""

    def __init__(self, name: str, workdir: Path, config: str | None, flags: Sequence[str]) -> None:
        self._experiment, self._folder = read_experiment(name), workdir.expanduser().absolute()
        self._jobs = self._experiment.jobs(config, flags)
        self._arguments = [f"--sweep={name}", f"--workdir={self._folder}", *flags]
        self._arguments += [f"--config={config}"] if config else []

    def run(self, index: int | None) -> int:
        """How many failed. Sweeps on one folder share the runs out, by a lock on each."""
        if index is not None and index >= len(self._jobs):
            raise AmrjaxError(f"--index is {index}, and the sweep has {len(self._jobs)} runs")
        self._folder.mkdir(parents=True, exist_ok=True)
        failed = 0
        for job in self._jobs if index is None else [self._jobs[index]]:
            try:
                with filelock.FileLock(self._folder / f".{job.name}.lock", blocking=False):
                    if not self._has_finished(job):
                        log.info("Run %s", job.name)
                        self._complete(job)
            except filelock.Timeout:
                log.info("Run %s is in the hands of another job", job.name)
            except AmrjaxError as error:
                log.error("Run %s failed: %s", job.name, error)
                failed += 1
        return failed

    def submit(self, sbatch_flags: str) -> bool:
        """Whether there was anything left to submit."""
        if not (left := [n for n, job in enumerate(self._jobs) if not self._has_finished(job)]):
            return False
        try:
            own = shlex.split(sbatch_flags)
        except ValueError as error:
            raise AmrjaxError(f"--slurm cannot be split into flags: {error}") from None
        self._folder.mkdir(parents=True, exist_ok=True)
        task = shlex.join([sys.executable, "-m", "amrjax", "sweep", *self._arguments])
        command = [
            *("sbatch", "--job-name=amrjax-sweep", f"--array={','.join(map(str, left))}"),
            f"--output={str(self._folder).replace('%', '%%')}/slurm-%A_%a.out",
            *("--signal=B:TERM@300", *own, f'--wrap=exec {task} --index="$SLURM_ARRAY_TASK_ID"'),
        ]
        if subprocess.run(command).returncode:
            raise AmrjaxError("sbatch refused the job")
        log.info("Submitted %d runs. Once they end, give this command again", len(left))
        return True

    def print_table(self, meteor: Path | None, as_json: bool) -> None:
        """Of the runs that have finished."""
        done = [job for job in self._jobs if self._has_finished(job)]
        if left := [job.name for job in self._jobs if job not in done]:
            log.warning("warning: these runs have not finished: %s", ", ".join(left))
        if not done:
            raise AmrjaxError("no run has finished with these flags and data, so there is no table")
        rows: dict[str, list[list[str]]] = {}
        references = self._lines(done[0], "ref")
        for job in done:
            if self._lines(job, "ref") != references:
                raise AmrjaxError(f"{job.name} and {done[0].name} have different references")
            rows.setdefault(job.row, []).append(self._lines(job, "txt"))
        scorer = Scoring(meteor=meteor).scorer(done[0].settings)
        found = compare([Outputs(*row) for row in rows.items()], references, scorer)
        if not as_json:
            print(f"{self._experiment.title}, on the {self._experiment.split} split\n")
        print_comparison(found, as_json)

    def _complete(self, job: Job) -> None:
        import jax

        from amrjax.cli.evaluate import held_out
        from amrjax.cli.train import train
        from amrjax.datasets.splits import open_split
        from amrjax.devices.hosts import Cluster
        from amrjax.devices.mesh import on_this_host
        from amrjax.storage.model_folder import load_model

        work, split, start = self._work(job), self._experiment.split, time.monotonic()
        if self._file(job, "json").exists() and not work.has_model():
            raise AmrjaxError("its folder has the scores of another run. Use a new --workdir")
        if (scored := open_split(job.settings, split)) is None:
            raise AmrjaxError(f"it has no {split} split: give --config.data.{split}=PATH")
        train(job.settings, str(work.path), Cluster(None, None, None, None))
        model = load_model(work.path)
        model = dataclasses.replace(model, params=on_this_host(model.params))
        examples = held_out(model, split, work)
        texts = {"txt": examples.hypotheses(model), "ref": examples.references}
        self._file(job, "json").unlink(missing_ok=True)
        for suffix, lines in texts.items():
            write_atomically(self._file(job, suffix), "".join(f"{x}\n" for x in lines).encode())
        result = Scoring().scorer(job.settings).score(*texts.values())
        result |= {"seconds": time.monotonic() - start, "config": dataclasses.asdict(job.settings)}
        result["files"] = scored.builder.hashes
        write_atomically(self._file(job, "json"), json.dumps(result).encode())
        log.info("Run %s: BLEU %.2f, chrF++ %.2f", job.name, result["bleu"], result["chrf"])
        jax.clear_caches()  # Or each run's compiled programs would stay in memory.

    def _has_finished(self, job: Job) -> bool:
        try:
            result = json.loads(self._file(job, "json").read_bytes())
            config, files, work = validate(result["config"]), result["files"], self._work(job)
        except (FileNotFoundError, KeyError, json.JSONDecodeError):
            return False
        if config != job.settings or not are_unchanged(files):
            return False
        return not work.has_model() or work.is_finished(read_config(work.path))

    def _work(self, job: Job) -> WorkFolder:
        return WorkFolder(self._folder / job.name)

    def _file(self, job: Job, suffix: str) -> Path:
        return self._folder / job.name / f"{self._experiment.split}.{suffix}"

    def _lines(self, job: Job, suffix: str) -> list[str]:
        return self._file(job, suffix).read_bytes().decode().split("\n")[:-1]
