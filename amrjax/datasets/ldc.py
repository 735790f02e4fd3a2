"""TFDS builders for the licensed AMR releases, which a user unpacks in `data.manual_dir`."""

import dataclasses
from collections.abc import Iterable, Iterator
from pathlib import Path

from amrjax.config.data import DataSettings
from amrjax.datasets.builder import Builder
from amrjax.english.tokens import locate
from amrjax.formats.alignments import read_aligned_penman
from amrjax.formats.entries import Entry, raise_first_error, require_sentence
from amrjax.formats.listing import list_files, walk
from amrjax.formats.penman_file import read_penman
from amrjax.runtime.cache import file_hash
from amrjax.runtime.errors import AmrjaxError, InputError

_FOLDERS = {"train": "training", "dev": "dev", "test": "test"}
_RELEASE_OF_FILES = {
    "amr-release-1.0": "ldc2014t12",
    "deft-p2-amr-r1": "ldc2015e86",
    "deft-p2-amr-r2": "ldc2017t10",  # LDC2016E25 is an earlier name of the same graphs.
    "amr-release-2.0": "ldc2017t10",
    "amr-release-3.0": "ldc2020t02",
}
"""The release that each start of a file's name belongs to."""


class LdcRelease(Builder):
    """A licensed LDC corpus. If it includes a copy with word alignments, that copy is read.

    The aligned copy has only ISI's tokenised text. Unless `tokenised`, each graph takes its
    sentence from the plain copy, and its alignments move to that sentence's words.
    """

    def __init__(self, data: DataSettings, tokenised: bool) -> None:
        release, self._skip = _find_release(data), data.on_error == "skip"
        plain, aligned = (release / copy / "split" for copy in ("amrs", "alignments"))
        needs_both = not tokenised and plain.is_dir() and aligned.is_dir()
        self._plain_files = _files(plain) if needs_both else {}
        super().__init__(
            _files(aligned if aligned.is_dir() else plain),
            variant=(
                self._skip,
                {k: list(map(file_hash, x)) for k, x in self._plain_files.items()},
            ),
        )

    def read(self, split: str) -> Iterable[Entry | InputError]:
        items = (
            require_sentence(item)
            for path in self.files[split]
            for item in read_aligned_penman(path, bulk=True)
        )
        written = self._with_raw_sentences(items, split) if self._plain_files else items
        return written if self._skip and split == "train" else raise_first_error(written)

    def _with_raw_sentences(
        self, items: Iterable[Entry | InputError], split: str
    ) -> Iterator[Entry | InputError]:
        plain = (x for path in self._plain_files[split] for x in read_penman(path, bulk=True))
        sentences = {x.example.id: x.example.target for x in plain if isinstance(x, Entry)}
        for item in items:
            if isinstance(item, InputError):
                yield item
            elif (sentence := sentences.get(item.example.id)) is None:
                cause = f"data/amrs/split has no valid graph with the id {item.example.id}"
                yield InputError(item.path, item.line, f"{cause}, so its sentence is not known")
            else:
                # ISI's tokeniser marks a split-off hyphen as `@-@`.
                words = [word.strip("@") or word for word in item.example.words()]
                example = dataclasses.replace(
                    item.example, target=sentence, tokens=locate(words, sentence)
                )
                yield dataclasses.replace(item, example=example)


class Ldc2015e86(LdcRelease):
    """LDC2015E86: the DEFT phase 2 AMR annotation, release 1."""


class Ldc2017t10(LdcRelease):
    """LDC2017T10: AMR annotation release 2.0."""


class Ldc2020t02(LdcRelease):
    """LDC2020T02: AMR annotation release 3.0."""


def _files(copy: Path) -> dict[str, list[str]]:
    return {split: list_files(str(copy / name)) for split, name in _FOLDERS.items()}


def _find_release(data: DataSettings) -> Path:
    """Returns the `data` folder of the release that `data.dataset` names."""
    folders = (folder for folder, _ in walk(Path(data.manual_dir))) if data.manual_dir else ()
    found = {
        folder: _release_in(folder)
        for folder in folders
        if any((folder / copy / "split").is_dir() for copy in ("amrs", "alignments"))
    }
    wanted = data.dataset.upper()
    # A release whose files have been renamed is taken on trust.
    own = [x for x in found if found[x] == data.dataset] or [x for x in found if not found[x]]
    if len(own) > 1:
        names = " and ".join(str(folder.parent) for folder in own)
        raise AmrjaxError(f"data.manual_dir holds several releases, {names}: name one")
    if own:
        return own[0]
    if found:
        others = " and ".join(sorted({name.upper() for name in found.values()}))
        remedy = f"Unpack {wanted} there, or change data.dataset"
        raise AmrjaxError(f"data.manual_dir holds {others}, and not {wanted}. {remedy}")
    raise AmrjaxError(
        f"{wanted} is licensed by the Linguistic Data Consortium and cannot be downloaded. "
        "Unpack it, and set --config.data.manual_dir to the folder that holds "
        "data/amrs/split/{training,dev,test}"
    )


def _release_in(folder: Path) -> str:
    """Returns the release that a `data` folder's files are named after, or an empty string."""
    names = [file.name for file in folder.glob("*/split/*/*")]
    known = _RELEASE_OF_FILES.items()
    return next((name for start, name in known if any(x.startswith(start) for x in names)), "")
