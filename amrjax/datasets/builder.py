"""The base class of our TFDS dataset builders.

A built dataset is cached under a hash of its files' content.
"""

import abc
import contextlib
import io
import logging
import shutil
from collections.abc import Iterable, Iterator
from typing import Any

import tensorflow as tf
import tensorflow_datasets as tfds

from amrjax.config.data import FileLayout
from amrjax.formats.entries import Entry
from amrjax.formats.penman_file import layout_of
from amrjax.runtime.cache import cache_dir, code_version, content_key, file_hash
from amrjax.runtime.cache_entries import is_intact, lock_of, seal
from amrjax.runtime.errors import InputError

log = logging.getLogger(__name__)
_READERS = (
    ("graphs", "formats", "english", "datasets"),
    ("penman", "conllu", "sacremoses", "anyascii"),
)
_MAX_NOTES = 20
_KEY_STEP = 2**101  # This spreads keys over TFDS's range, which it sorts one part at a time.

NO_TUNING = tf.data.Options()
# TensorFlow's `prefetch` warns loudly whenever its reader pauses, as it does to compile.
NO_TUNING.experimental_optimization.inject_prefetch = False
# The tuning thread sleeps for longer each time, and closing an iterator can wait for it to wake.
NO_TUNING.autotune.enabled = False


def layouts_of(files: dict[str, list[str]], layout: FileLayout) -> list[FileLayout]:
    """Returns the layout of each file, whose suffix may change how it is read."""
    return [layout_of(path, layout) for paths in files.values() for path in paths]


class Builder(tfds.core.GeneratorBasedBuilder):
    """Reads files into a TFDS dataset of examples.

    `files` lists each split's files, and `options` are any other values that change what is read.
    The attribute `description` has the options and the hashes of the files, but not their names,
    and a run resumes only with the same one. `variant` is whatever else changes the examples
    without stopping a run from resuming, and `cache_key` covers that too.
    """

    VERSION = tfds.core.Version("1.0.0")  # The cache's key has the version of the code.

    def __init__(self, files: dict[str, list[str]], *, variant: Any = None, **options: Any) -> None:
        self.files = files
        self.hashes = {path: file_hash(path) for paths in files.values() for path in paths}
        contents = {split: [self.hashes[path] for path in paths] for split, paths in files.items()}
        self.description = {"builder": self.name, "files": contents, "options": options}
        self.cache_key = content_key(self.description, variant)
        self._folder = cache_dir("datasets") / content_key(self.cache_key, code_version(*_READERS))
        with lock_of(self._folder):  # TFDS would read a damaged folder's description at once.
            self._is_built = is_intact(self._folder)
            if not self._is_built:
                shutil.rmtree(self._folder, ignore_errors=True)
            super().__init__(data_dir=self._folder)

    @abc.abstractmethod
    def read(self, split: str) -> Iterable[Entry | InputError]:
        """Yields each example of a split, with its file and line.

        To skip a bad example, a subclass yields its error. To stop the build, it raises the error.
        """

    def build(self) -> None:
        """Reads and checks every example, unless the same data is already in the cache."""
        config = tfds.download.DownloadConfig(try_download_gcs=False)
        with lock_of(self._folder), contextlib.redirect_stdout(io.StringIO()):
            self.download_and_prepare(download_config=config)
            if not self.info.metadata:  # Another process built it since this builder was made.
                self.info.read_from_directory(self.data_dir)
            if not self._is_built:
                seal(self._folder)
                self._is_built = True

    def report(self, split: str) -> None:
        """Logs the warnings and the skipped examples that were noted when a split was built."""
        notes = self.info.metadata[split]
        for file, line, message in notes["first"]:
            log.warning("%s:%s: %s", self.files[split][file], line, message)
        if more := notes["warnings"] + notes["skipped"] - len(notes["first"]):
            log.warning("and %d more, which `amrjax check` lists", more)
        if notes["skipped"]:
            log.warning("Bad records left out of training: %d", notes["skipped"])

    def count(self, split: str) -> int:
        """Returns the number of examples in a built split."""
        return self.info.splits[split].num_examples

    def records(self, split: str) -> Iterator[bytes]:
        """Yields each example's JSON, in the order of the files."""
        config = tfds.ReadConfig(
            options=NO_TUNING, interleave_cycle_length=1, try_autocache=False, skip_prefetch=True
        )
        for batch in self.as_dataset(
            split, batch_size=1_024, read_config=config
        ).as_numpy_iterator():
            yield from batch["example"]

    def _info(self) -> tfds.core.DatasetInfo:
        return tfds.core.DatasetInfo(
            builder=self,
            description=self.__doc__,
            features=tfds.features.FeaturesDict({"example": tfds.features.Text()}),
            metadata=tfds.core.MetadataDict(),
            disable_shuffling=True,
        )

    def _split_generators(self, dl_manager: Any) -> dict[str, Any]:
        return {split: self._generate_examples(split) for split in self.files}

    def _generate_examples(self, split: str) -> Iterator[tuple[int, dict[str, bytes]]]:
        notes: dict[str, Any] = {"first": [], "warnings": 0, "skipped": 0}
        self.info.metadata[split], kept = notes, 0
        for item in self.read(split):
            if isinstance(item, InputError):
                kind, messages = "skipped", [f"left out: {item.cause}"]
            else:
                kind, messages = "warnings", [f"warning: {text}" for text in item.example.warnings]
                yield kept * _KEY_STEP, {"example": item.example.to_json()}
                kept += 1
            notes[kind] += len(messages)
            for message in messages[: _MAX_NOTES - len(notes["first"])]:
                notes["first"].append((self.files[split].index(item.path), item.line, message))
        if not kept:
            cause = "every record is bad" if notes["skipped"] else "there is no example in it"
            raise InputError(self.files[split][0], None, cause)
