"""TFDS dataset builders for AMR graphs with sentences: users' files, public and LDC corpora."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from amrjax.config.data import BY_SUFFIX, DataSettings, FileLayout
from amrjax.datasets.builder import Builder, layouts_of
from amrjax.datasets.downloads import Download, fetch
from amrjax.datasets.synthetic import synthetic_corpus
from amrjax.formats.alignments import add_alignments, read_aligned_penman
from amrjax.formats.entries import Entry, raise_first_error, require_sentence
from amrjax.formats.lines import string_lines
from amrjax.formats.penman_file import parse_penman
from amrjax.runtime.errors import InputError

_GITHUB = "https://raw.githubusercontent.com"


class PenmanFiles(Builder):
    """Reads PENMAN files in which each graph has its sentence.

    With `skip`, a malformed graph is left out instead of raising an error.
    """

    def __init__(
        self, files: dict[str, list[str]], layout: FileLayout = BY_SUFFIX, *, skip: bool = False
    ) -> None:
        self._layout, self._skip = layout, skip
        super().__init__(files, skip=skip, layouts=layouts_of(files, layout))

    def read(self, split: str) -> Iterable[Entry | InputError]:
        items = (
            require_sentence(item)
            for path in self.files[split]
            for item in read_aligned_penman(path, self._layout, bulk=True)
        )
        return items if self._skip else raise_first_error(items)


class LittlePrince(PenmanFiles):
    """The Little Prince AMR corpus, release 3.0, in its usual split."""

    BANK = Download(
        f"{_GITHUB}/flipz357/AMR-World/e088f76b928661a6028632dc7b0a4a0c419ba08a"
        "/data/reference_amrs/amr-bank-struct-v3.0.txt",
        "e01d58ff8b5bf086056d14bcac47bca83de8f2cd3b8f47532864e6a64138fdc9",
    )
    SENTENCES: ClassVar = {"dev": range(1, 146), "test": range(146, 289), "train": range(289, 1563)}

    def __init__(self, data: DataSettings) -> None:
        super().__init__(dict.fromkeys(self.SENTENCES, fetch([self.BANK], data.manual_dir)))

    def read(self, split: str) -> Iterator[Entry]:
        for entry in raise_first_error(super().read(split)):
            if int(entry.example.id.removeprefix("lpp_1943.")) in self.SENTENCES[split]:
                yield entry


class Qald9(PenmanFiles):
    """QALD-9-AMR: questions, in a training and a test split."""

    _FOLDER = f"{_GITHUB}/IBM/AMR-annotations/5f1f224f208ce0f2ed2c5487699cde5c5e2139ea/qald-9-amr"
    TRAIN = Download(
        f"{_FOLDER}/qald-9-amr-train.txt",
        "dcb39529b456e0b61d375ed2dd3e8ad3a17cee6306fc656bafb825251d9082a8",
    )
    TEST = Download(
        f"{_FOLDER}/qald-9-amr-test.txt",
        "2bbb9ad6fbda5afd538240465a6bede56f4edf36b1e8e218957de604102d76c8",
    )

    def __init__(self, data: DataSettings) -> None:
        train, test = fetch([self.TRAIN, self.TEST], data.manual_dir)
        super().__init__({"train": [train], "test": [test]})


class Synthetic(Builder):
    """A synthetic corpus from a small grammar, for checking that training works.

    Scores on this corpus say nothing about a model's quality on real text.
    """

    def __init__(self, data: DataSettings) -> None:
        self._texts = synthetic_corpus()
        super().__init__({split: [] for split in self._texts}, texts=self._texts)

    def read(self, split: str) -> Iterator[Entry]:
        text = "\n".join(self._texts[split])
        return raise_first_error(
            parse_penman(string_lines(text, split), split, annotate=add_alignments)
        )
