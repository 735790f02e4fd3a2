"""The folder of one run: where its parts lie, and whether a config may carry it on."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from typing import Any

import filelock
from etils import epath

from amrjax.cache import are_unchanged
from amrjax.errors import InputError
from amrjax.features.vocabulary import Vocabulary
from amrjax.files import is_local, write_atomically
from amrjax.graphs.reading import expand
from amrjax.settings import Settings
from amrjax.storage.config_file import CONFIG, differences, read_config, write_config
from amrjax.storage.fine_tuning import fitted_to_start, without_new_weights
from amrjax.storage.manifest import (
    MANIFEST,
    MODEL,
    fingerprint,
    stored_fingerprint,
    write_vocabulary,
)

_COMMITTED = "commit_success.txt"
# Data may move, since its content is compared.
_MAY_CHANGE = {
    *(f"data.{key}" for key in ("train", "dev", "test", "manual_dir")),
    *(f"train.{key}" for key in ("steps", "patience", "keep_checkpoints")),
    *("train.accumulation", "train.shard_weights", "model.rematerialise"),
    *(f"train.{key}_every" for key in ("log", "eval", "checkpoint")),
}


class WorkFolder:
    def __init__(self, given: epath.PathLike) -> None:
        self.path = path = epath.Path(given).expanduser()
        self.model, self.checkpoints = path / MODEL, path / "checkpoints"
        self.vocabulary, self.metrics = path / "vocabulary", path / "metrics.jsonl"
        self._data, self._finished = path / "data.json", path / "finished.json"

    @classmethod
    def around(cls, path: epath.PathLike) -> "WorkFolder":
        """From itself, or from the model folder in it."""
        folder = epath.Path(path).expanduser()
        folder = folder.resolve() if is_local(folder) else folder
        return cls(folder.parent if folder.name == MODEL and (folder / MANIFEST).exists() else path)

    def steps(self) -> list[int]:
        """Of the whole checkpoints. Locally Orbax renames one, and in a bucket it marks it."""
        found = self.checkpoints.iterdir() if self.checkpoints.is_dir() else ()
        named = (path for path in found if path.name.isdecimal())
        return sorted(int(x.name) for x in named if is_local(x) or (x / _COMMITTED).exists())

    def has_ended(self) -> bool:
        return self._finished.exists()

    def has_model(self) -> bool:
        return (self.model / MANIFEST).exists()

    @contextlib.contextmanager
    def claim(self) -> Iterator[None]:
        """Holds a local folder against other jobs, by a lock that dies with the process."""
        if (self.path / MANIFEST).exists():
            raise self._error("this is a model folder; give the work folder around it")
        self.path.mkdir(parents=True, exist_ok=True)
        lock: Any = contextlib.nullcontext()
        try:
            if is_local(self.path):
                lock = filelock.FileLock(self.path / ".lock").acquire(blocking=False)
        except filelock.Timeout:
            raise self._error("another job is training in this folder") from None
        with lock:
            yield

    def fit(self, settings: Settings) -> Settings:
        """The settings to go on with, given the run here or the model that it starts from."""
        self._require_own()
        if self._has_results():
            stored = read_config(self.path)
            return without_new_weights(settings, stored, stored.search)
        return fitted_to_start(settings)

    def check_config(self, settings: Settings) -> None:
        changes = differences(read_config(self.path), settings) if self._has_results() else {}
        if told := [clause for key, clause in changes.items() if key not in _MAY_CHANGE]:
            raise self._refusal(", ".join(told))
        if "train.steps" in changes and settings.train.steps <= (at := max([0, *self.steps()])):
            raise self._error(f"the run here is at step {at}: train.steps must be more than that")

    def is_finished(self, settings: Settings) -> bool:
        """Whether this very config ran to its end, on files that have not changed since."""
        if not self.has_ended() or not self._has_results():
            return False
        files, data = json.loads(self._finished.read_bytes()), settings.data
        for pattern in () if settings.model.translates else filter(None, (data.train, data.dev)):
            with contextlib.suppress(InputError):  # The data may be gone.
                if set(expand(pattern)) - set(files):
                    return False
        return read_config(self.path) == settings and are_unchanged(files)

    def begin(self, settings: Settings, data: Mapping[str, str], vocabulary: Vocabulary) -> None:
        """Records what the run starts or resumes with. `data` has a content key for each split."""
        if self._has_results():
            if self.has_ended() and not self.steps():
                raise self._refusal("its checkpoints are gone, but train.init_from takes its model")
            if changed := self.changed_splits(data):
                raise self._refusal(f"its {' and '.join(changed)} data has changed")
            if stored_fingerprint(self.vocabulary) != fingerprint(vocabulary):
                raise self._refusal("its vocabulary has changed")
        self._finished.unlink(missing_ok=True)
        write_config(self.path, settings)
        if self.has_model():  # `evaluate` finds the data by the model's config.
            write_config(self.model, settings)
        self.vocabulary.mkdir(exist_ok=True)
        write_vocabulary(self.vocabulary, vocabulary)
        write_atomically(self._data, json.dumps(data).encode())

    def changed_splits(self, data: Mapping[str, str]) -> list[str]:
        """Those whose content key is not the one that the run was trained with."""
        before = json.loads(self._data.read_bytes()) if self._data.exists() else {}
        return [split for split, key in data.items() if before.get(split, key) != key]

    def finish(self, files: Mapping[str, str]) -> None:
        """`files` gives the SHA-256 of each data file."""
        write_atomically(self._finished, json.dumps(files).encode())

    def _has_results(self) -> bool:
        return bool(self.steps()) or self.has_model()

    def _require_own(self) -> None:
        """A run writes its config first, so without one these files are somebody else's."""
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
