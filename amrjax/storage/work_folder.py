"""The work folder, which holds one training run's config, checkpoints, metrics and best model.

This module has the paths of those files, and checks whether a config can resume the run.
"""

import contextlib
import json
from collections.abc import Iterator, Mapping
from typing import Any

import filelock
import pydantic
from etils import epath

from amrjax.config.data import PATH_KEYS
from amrjax.config.extensions import EXTENSIONS
from amrjax.config.overrides import GivenConfig
from amrjax.config.settings import Settings
from amrjax.config.values import differences
from amrjax.features.vocabulary import Vocabulary
from amrjax.formats.listing import files_matching
from amrjax.runtime.cache import content_key, files_are_unchanged
from amrjax.runtime.errors import InputError
from amrjax.runtime.files import is_local, write_atomically
from amrjax.storage.config_file import (
    CONFIG,
    read_config,
    write_config,
)
from amrjax.storage.fine_tuning import starting_settings
from amrjax.storage.manifest import (
    MANIFEST,
    MODEL,
    WEIGHTS,
    find_model,
    fingerprint,
    is_address,
    read_vocabulary,
    stored_fingerprint,
    write_vocabulary,
)
from amrjax.storage.migrations import older_split_key
from amrjax.storage.weights_file import read_weights
from amrjax.tasks.registry import task_of

Splits = Mapping[str, Mapping[str, Any]]
"""The description of each split's content, by the split's name."""
_COMMITTED = "commit_success.txt"
# The keys that a resumed run may change. Data may move, because its content is compared.
_MAY_CHANGE = {
    *PATH_KEYS,
    "data.dataset",
    *(f"train.{key}" for key in ("steps", "epochs", "patience", "keep_checkpoints")),
    *("train.accumulation", "train.shard_weights", "train.deterministic", "model.rematerialise"),
    *(f"train.{key}_every" for key in ("log", "eval", "checkpoint")),
}


class WorkFolder:
    """The paths and the state of a run's folder, which may be local or in a bucket."""

    def __init__(self, given: epath.PathLike) -> None:
        self.path = path = epath.Path(given).expanduser()
        self.model, self.checkpoints = path / MODEL, path / "checkpoints"
        self.vocabulary, self.metrics = path / "vocabulary", path / "metrics.jsonl"
        self._data, self._finished = path / "data.json", path / "finished.json"

    @classmethod
    def around(cls, path: epath.PathLike) -> "WorkFolder":
        """Returns the work folder, given either that folder or the model folder inside it."""
        path = find_model(path) if is_address(path) else path
        folder = epath.Path(path).expanduser()
        folder = folder.resolve() if is_local(folder) else folder
        return cls(folder.parent if folder.name == MODEL and (folder / MANIFEST).exists() else path)

    def steps(self) -> list[int]:
        """Returns the steps of the complete checkpoints.

        Orbax completes a local checkpoint by renaming it, and one in a bucket by adding a file.
        """
        found = self.checkpoints.iterdir() if self.checkpoints.is_dir() else ()
        named = (path for path in found if path.name.isdecimal())
        return sorted(int(x.name) for x in named if is_local(x) or (x / _COMMITTED).exists())

    def has_ended(self) -> bool:
        """Returns whether the last training job here ran to its end."""
        return self._finished.exists()

    def has_model(self) -> bool:
        """Returns whether a best model has been saved."""
        return (self.model / MANIFEST).exists()

    def fault_in_model(self) -> InputError | None:
        """Returns why the best model's folder cannot be read, or None if it is whole."""
        try:
            read_vocabulary(self.model)
            read_config(self.model)
            read_weights(self.model / WEIGHTS)
        except InputError as error:
            return error
        return None

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """Locks a local work folder, so that no other job can train in it at the same time.

        The lock is released even if the process is killed.
        """
        if (self.path / MANIFEST).exists():
            raise self._error("this is a model folder; give the work folder around it")
        self.path.mkdir(parents=True, exist_ok=True)
        held: Any = contextlib.nullcontext()
        try:
            if is_local(self.path):
                held = filelock.FileLock(self.path / ".lock").acquire(blocking=False)
        except filelock.Timeout:
            raise self._error("another job is training in this folder") from None
        with held:
            yield

    def settings_for(self, config: GivenConfig) -> Settings:
        """Returns the settings to train with here, or raises an error if the config cannot be used.

        A run resumes with its stored settings, apart from the keys that may change. A flag that
        contradicts any other key is refused.
        """
        self._refuse_foreign_files()
        if not self._has_results():
            return starting_settings(config)
        stored = read_config(self.path)
        for name in stored.extensions.keys() - EXTENSIONS.keys():
            raise self._refusal(f"it needs the extension {name!r}, which is not registered")
        changes = differences(stored, settings := resumed_settings(config, stored))
        if clauses := [clause for key, clause in changes.items() if key not in _MAY_CHANGE]:
            raise self._refusal(", ".join(clauses))
        at, counts_steps = max([0, *self.steps()]), not settings.train.epochs
        if (
            counts_steps
            and changes.keys() & {"train.steps", "train.epochs"}
            and settings.train.steps <= at
        ):
            raise self._error(f"the run here is at step {at}: train.steps must be more than that")
        return settings

    def is_finished(self, settings: Settings) -> bool:
        """Returns whether a run with exactly these settings has finished here on the same data."""
        if not self.has_ended() or not self._has_results():
            return False
        if (hashes := _read_hashes(self._finished)) is None:
            return False  # The run resumes at its last step, and writes the file again.
        # A folder or a glob may have gained files. A prefix always names the same ones.
        patterns = [settings.data.train, settings.data.dev]
        files = [] if task_of(settings).reads_parallel_files else files_matching(patterns)
        is_same_run = read_config(self.path) == settings and set(files) <= hashes.keys()
        return is_same_run and files_are_unchanged(hashes)

    def begin(self, settings: Settings, splits: Splits, vocabulary: Vocabulary) -> None:
        """Saves the settings, vocabulary and data hashes with which a run starts or resumes.

        It raises an error if a resumed run's data or vocabulary has changed.
        """
        if self._has_results():
            if self.has_ended() and not self.steps():
                raise self._refusal("its checkpoints are gone, but train.init_from takes its model")
            if changed := self.changed_splits(splits):
                raise self._refusal(f"its {' and '.join(changed)} data has changed")
            if stored_fingerprint(self.vocabulary) != fingerprint(vocabulary):
                raise self._refusal("its vocabulary has changed")
        self._finished.unlink(missing_ok=True)
        write_config(self.path, settings)
        if self.has_model():  # `evaluate` finds the data by the model's config.
            write_config(self.model, settings)
        self.vocabulary.mkdir(exist_ok=True)
        write_vocabulary(self.vocabulary, vocabulary)
        hashes = {name: content_key(split) for name, split in splits.items()}
        write_atomically(self._data, json.dumps(hashes).encode())

    def changed_splits(self, splits: Splits) -> list[str]:
        """Returns the splits whose content differs from what the run was trained with."""
        before = _read_hashes(self._data) or {}
        return [
            name
            for name, split in splits.items()
            if name in before and before[name] not in (content_key(split), older_split_key(split))
        ]

    def finish(self, files: Mapping[str, str]) -> None:
        """Marks the run as ended, and records the SHA-256 of each of its data files."""
        write_atomically(self._finished, json.dumps(files).encode())

    def _has_results(self) -> bool:
        return bool(self.steps()) or self.has_model()

    def _refuse_foreign_files(self) -> None:
        """Raises an error if training would overwrite files that no amrjax run wrote.

        A run writes `config.json` first. So if the folder has no valid `config.json`, anything in
        it called `model`, `checkpoints` or the like belongs to someone else.
        """
        ours = (self.model, self.checkpoints, self.vocabulary, self.metrics, self._data)
        if found := [x.name for x in (self.path / CONFIG, self._finished, *ours) if x.exists()]:
            try:
                read_config(self.path)
            except InputError as error:
                cause = f"training would replace its {', '.join(found)}, and it is not a run"
                raise self._error(f"{cause} ({error}). Use a new --workdir") from None

    def _refusal(self, difference: str) -> InputError:
        return self._error(f"the run here cannot be resumed: {difference}. Use a new --workdir")

    def _error(self, cause: str) -> InputError:
        return InputError(str(self.path), None, cause)


def resumed_settings(config: GivenConfig, stored: Settings) -> Settings:
    """Returns a stored run's settings, with a config's flags and its keys that may change."""
    return config.keeping(stored, lambda key: key not in _MAY_CHANGE).settings


def _read_hashes(path: epath.Path) -> dict[str, str] | None:
    """Returns the hashes in a JSON file, or None if the file is missing or damaged."""
    try:
        return (
            pydantic.TypeAdapter(dict[str, str]).validate_json(path.read_bytes())
            if path.exists()
            else None
        )
    except pydantic.ValidationError:
        return None
