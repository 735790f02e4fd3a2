"""Trains, scores and compares the runs of a sweep, which is a set of configs and seeds."""

import contextlib
import dataclasses
import json
import logging
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import filelock
import jax

from amrjax.config.effects import refuse_unused
from amrjax.config.settings import Settings
from amrjax.config.sweeps import SweepRun, read_sweep
from amrjax.config.values import from_values, to_values
from amrjax.evaluation.scorers import compare_systems, scorer_of
from amrjax.evaluation.significance import Outputs
from amrjax.evaluation.tables import LABELS
from amrjax.runtime.cache import files_are_unchanged
from amrjax.runtime.errors import AmrjaxError, InputError
from amrjax.runtime.files import write_atomically
from amrjax.storage.config_file import read_config
from amrjax.storage.migrations import upgrade_config
from amrjax.storage.model_folder import load_model
from amrjax.storage.work_folder import WorkFolder, resumed_settings
from amrjax.tasks.registry import task_of
from amrjax.workflows.evaluate import open_held_out
from amrjax.workflows.score import ScoreOptions
from amrjax.workflows.train import train, warn_of_stored_values

log = logging.getLogger(__name__)


class Sweep:
    """The training runs of one sweep (a set of configs and seeds), kept under one folder.

    A run counts as finished if it has saved scores for its current config and data.
    """

    def __init__(self, name: str, workdir: Path, config: str | None, flags: Sequence[str]) -> None:
        self.file, self.folder = read_sweep(name), workdir.expanduser().absolute()
        self.runs = self.file.runs(config, flags)

    def unfinished(self) -> list[int]:
        """Returns the indices of the runs that have not finished."""
        return [index for index, run in enumerate(self.runs) if not self._has_finished(run)]

    def run(self, index: int | None = None) -> int:
        """Trains and scores the unfinished runs, or only run `index`. Returns how many failed.

        Each run is locked while it trains, so several jobs can share the sweep between them.
        """
        if index is not None and index >= len(self.runs):
            raise AmrjaxError(f"--index is {index}, and the sweep has {len(self.runs)} runs")
        self._refuse_unused_keys()
        self._require_one_config()
        self.folder.mkdir(parents=True, exist_ok=True)
        failed = 0
        for run in self.runs if index is None else [self.runs[index]]:
            try:
                with filelock.FileLock(self.folder / f".{run.name}.lock", blocking=False):
                    if not self._has_finished(run):
                        log.info("Run %s", run.name)
                        self._train_and_score(run)
            except filelock.Timeout:
                log.info("Run %s is in the hands of another job", run.name)
            except AmrjaxError as error:
                log.error("Run %s failed: %s", run.name, error)
                failed += 1
        return failed

    def compare(self, meteor: Path | None = None) -> dict[str, Any]:
        """Returns the scores and significance tests of the sweep's systems, from finished runs."""
        unfinished = self.unfinished()
        if unfinished:
            names = ", ".join(self.runs[index].name for index in unfinished)
            log.warning("warning: these runs have not finished: %s", names)
        if not (done := [run for index, run in enumerate(self.runs) if index not in unfinished]):
            raise AmrjaxError("no run has finished with these flags and data, so there is no table")
        settings = self._saved_settings(done[0]) or done[0].config.settings
        warn_of_stored_values(done[0].config, settings)
        rows: dict[str, list[list[str]]] = {}
        references = self._lines(done[0], "ref")
        for run in done:
            if self._lines(run, "ref") != references:
                raise AmrjaxError(f"{run.name} and {done[0].name} have different references")
            rows.setdefault(run.row, []).append(self._lines(run, "txt"))
        scorer = ScoreOptions(meteor=meteor).scorer(settings)
        return compare_systems(
            settings, [Outputs(*row) for row in rows.items()], references, scorer
        )

    def _refuse_unused_keys(self) -> None:
        """Refuses a new sweep's keys that have no effect on any of its runs."""
        if not any(map(self._saved_settings, self.runs)):
            first, *others = (run.config.unused for run in self.runs)
            refuse_unused({key: x for key, x in first.items() if all(key in y for y in others)})

    def _require_one_config(self) -> None:
        """Refuses to start runs if the config has changed since the sweep's other runs began."""
        kept: dict[str, Any] = {}
        has_new_runs = False
        for run in self.runs:
            if settings := self._saved_settings(run):
                kept |= run.config.overruled_by(settings)
            else:
                has_new_runs = True
        if kept and has_new_runs:
            flags = " ".join(f"--config.{key}={value}" for key, value in kept.items())
            raise AmrjaxError(
                "the config has changed since this sweep began, so new runs would differ from the "
                f"old ones. Use a new --workdir, or finish the sweep as it began by adding {flags}"
            )

    def _saved_settings(self, run: SweepRun) -> Settings | None:
        """Returns the settings with which a run would resume, or None if it has no results yet."""
        work = self._work(run)
        if work.steps() or work.has_model() or self._file(run, "json").exists():
            with contextlib.suppress(InputError):  # If the folder is damaged, training reports it.
                return resumed_settings(run.config, read_config(work.path))
        return None

    def _train_and_score(self, run: SweepRun) -> None:
        from amrjax.datasets.splits import open_split  # It loads TensorFlow.

        work, split, start = self._work(run), self.file.split, time.monotonic()
        if self._file(run, "json").exists() and not work.has_model():
            raise AmrjaxError("its folder has the scores of another run. Use a new --workdir")
        if (scored := open_split(task_of(run.config.settings), split)) is None:
            raise AmrjaxError(f"it has no {split} split: give --config.data.{split}=PATH")
        # A key may be meant for other rows, as `model.transitions` is for those with a GRN.
        train(dataclasses.replace(run.config, chosen=frozenset()), str(work.path))
        model = load_model(work.path).on_local_devices()
        examples = open_held_out(model, split, work)
        texts = {"txt": examples.hypotheses(model), "ref": examples.references}
        self._file(run, "json").unlink(missing_ok=True)
        for suffix, lines in texts.items():
            write_atomically(self._file(run, suffix), "".join(f"{x}\n" for x in lines).encode())
        result = (scorer := scorer_of(model.settings)).score(*texts.values())
        result |= {"seconds": time.monotonic() - start, "config": to_values(read_config(work.path))}
        result["files"] = scored.builder.hashes
        write_atomically(self._file(run, "json"), json.dumps(result).encode())
        summary = ", ".join(f"{LABELS[name]} {result[name]:.2f}" for name in scorer.dev_metrics)
        log.info("Run %s: %s", run.name, summary)
        jax.clear_caches()  # Otherwise every run's compiled programs would stay in memory.

    def _has_finished(self, run: SweepRun) -> bool:
        try:
            result = json.loads(self._file(run, "json").read_bytes())
            stored, hashes = from_values(upgrade_config(result["config"])), result["files"]
        except (FileNotFoundError, KeyError, json.JSONDecodeError):
            return False
        if resumed_settings(run.config, stored) != stored or not files_are_unchanged(hashes):
            return False
        work = self._work(run)
        return not work.has_model() or work.is_finished(read_config(work.path))

    def _work(self, run: SweepRun) -> WorkFolder:
        return WorkFolder(self.folder / run.name)

    def _file(self, run: SweepRun, suffix: str) -> Path:
        return self.folder / run.name / f"{self.file.split}.{suffix}"

    def _lines(self, run: SweepRun, suffix: str) -> list[str]:
        return self._file(run, suffix).read_bytes().decode().split("\n")[:-1]
