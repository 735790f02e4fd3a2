"""TFDS dataset builders for translation: users' own parallel files, Multi30k and WMT16."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import ClassVar, get_args

import tensorflow_datasets as tfds

from amrjax.config.data import BY_SUFFIX, Container, DataSettings, FileLayout, GraphKind
from amrjax.datasets.builder import Builder, layouts_of
from amrjax.datasets.downloads import Download, fetch
from amrjax.formats.entries import Entry
from amrjax.formats.kinds import FORMATS, read_graphs
from amrjax.formats.parallel import (
    ParallelFile,
    raise_count_error_first,
    read_sentences,
    zip_parallel,
)
from amrjax.graphs.example import Example
from amrjax.runtime.cache import cache_dir
from amrjax.runtime.errors import AmrjaxError, InputError


class ParallelFiles(Builder):
    """Reads each split from parallel files of source sentences, translations and graphs.

    `kind` is the graphs' format. If it is None, there is no file of graphs.
    """

    def __init__(
        self,
        files: dict[str, list[str]],
        kind: GraphKind | None = None,
        layout: FileLayout = BY_SUFFIX,
        *,
        skip: bool = False,
        join_bpe: bool = False,
    ) -> None:
        self._kind, self._layout, self._skip = kind, layout, skip
        self._join_bpe, layouts = join_bpe, layouts_of(files, layout)
        super().__init__(files, variant=join_bpe, kind=kind, skip=skip, layouts=layouts)

    def read(self, split: str) -> Iterable[Entry | InputError]:
        source, target, *rest = self.files[split]
        graphs = self._kind and ParallelFile(
            rest[0], "graphs", read_graphs(rest[0], self._kind, self._layout, bulk=True)
        )
        sources, targets = (read_sentences(x, join_bpe=self._join_bpe) for x in (source, target))
        items = zip_parallel(sources, targets, graphs)
        return items if self._skip else raise_count_error_first(items)


def prefixed_files(
    prefix: str, data: DataSettings, kind: GraphKind | None, graphs_are_optional: bool = False
) -> list[str]:
    """Returns the source, target and graph files that start with a prefix. Any may be gzipped."""
    suffixes = [
        data.source_language,
        data.target_language,
        *([FORMATS[kind].suffix] if kind else []),
    ]
    paths: list[str] = []
    for suffix in suffixes:
        choices = get_args(Container) if suffix == kind == "amr" else [suffix]
        names = [f"{prefix}.{choice}{packing}" for choice in choices for packing in ("", ".gz")]
        if (path := next((name for name in names if Path(name).exists()), None)) is None:
            if graphs_are_optional and len(paths) == 2:
                break
            needed = ", ".join(f"P.{suffix}" for suffix in suffixes)
            cause = f"no such file; this model's data is a prefix P of {needed}"
            raise InputError(names[0], None, cause)
        paths.append(path)
    return paths


class Multi30k(ParallelFiles):
    """Multi30k, task 1: English and German captions, with test2016 as the test split."""

    FOLDER = (
        "https://raw.githubusercontent.com/multi30k/dataset"
        "/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw"
    )
    STEMS: ClassVar = {"train": "train", "dev": "val", "test": "test_2016_flickr"}
    SHA256: ClassVar = {
        "train.en": "d79cfa999dd4c51d2cb42499b6796d5a882c3a8a961923c25a898c90f8bbd56f",
        "train.de": "726e39b2fa9eb9ffb6dc763fb35a179f80fae06ffc5d28b6ace5faa883de28a6",
        "val.en": "14f7d25ddd868909a9213e361768460edcacdd6ab9d1e77b92560dc10c10dc28",
        "val.de": "f0cba2f995189cf5770f29a8a9a537a3ad3f51657ad873405082ff6863a5e75a",
        "test_2016_flickr.en": "611d361c6334bc7246101d48097c13cf5c4413c5befc793cc629934359d532d9",
        "test_2016_flickr.de": "9204244e408ccb38d2a55cfcd344df15005fc42a07a6e55ca6c52b6ababb8cc8",
    }

    def __init__(self, data: DataSettings) -> None:
        downloads = [Download(f"{self.FOLDER}/{name}.gz", sha) for name, sha in self.SHA256.items()]
        paths = dict(zip(self.SHA256, fetch(downloads, data.manual_dir), strict=True))
        languages = (data.source_language, data.target_language)
        super().__init__(
            {split: [paths[f"{stem}.{x}"] for x in languages] for split, stem in self.STEMS.items()}
        )


class Wmt16(Builder):
    """TFDS's `wmt16_translate/de-en`. Its dev split is newstest2015, and its test newstest2016."""

    SPLITS: ClassVar = {"train": "train", "dev": "validation", "test": "test"}

    def __init__(self, data: DataSettings) -> None:
        self._languages, self._manual_dir = (
            (data.source_language, data.target_language),
            data.manual_dir,
        )
        super().__init__({split: [] for split in self.SPLITS}, languages=self._languages)

    def read(self, split: str) -> Iterator[Entry]:
        config = tfds.download.DownloadConfig(
            manual_dir=self._manual_dir or None, try_download_gcs=False
        )
        try:
            pairs = tfds.load(
                "wmt16_translate/de-en",
                split=self.SPLITS[split],
                data_dir=cache_dir("tfds"),
                download_and_prepare_kwargs={"download_config": config},
            )
        except (OSError, tfds.download.DownloadError) as error:
            remedy = "Its archives, under their own names, can be put in data.manual_dir instead"
            raise AmrjaxError(f"TFDS could not download WMT16: {error}\n{remedy}") from None
        for number, pair in enumerate(pairs.as_numpy_iterator(), 1):
            source, target = (pair[language].decode().strip() for language in self._languages)
            yield Entry(split, number, Example(str(number), source=source, target=target))
