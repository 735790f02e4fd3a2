import copy
import shutil

import numpy as np
import pytest

import amrjax
from amrjax.datasets import parsed_corpus
from amrjax.datasets.splits import open_split
from amrjax.pipelines.parser import Parser
from amrjax.tasks.registry import task_of
from amrjax.workflows.prepare import prepare
from tests import corpus


@pytest.fixture
def plain_text(tmp_path, monkeypatch):
    """Returns a Dual2seq task whose data has no graphs."""
    monkeypatch.setenv("AMRJAX_CACHE", str(tmp_path / "cache"))
    prefix = corpus.write_parallel(tmp_path)
    prefix.with_suffix(".amr").unlink()
    flags = corpus.flags(data={"train": prefix, "dev": prefix})
    return task_of(corpus.settings_of("dual2seq_small", flags))


def test_each_sentence_is_parsed_once_though_parsing_is_interrupted(plain_text, monkeypatch):
    parsed, interruptions = [], [KeyboardInterrupt]

    def parse(self, sentences):
        if parsed and interruptions:
            raise interruptions.pop()
        parsed.extend(sentences)
        return [corpus.GRAPHS[corpus.ENGLISH.index(x)] for x in sentences]

    monkeypatch.setattr(Parser, "best_parses", parse)
    monkeypatch.setattr(parsed_corpus, "_CHUNK", 4)
    with pytest.raises(KeyboardInterrupt):
        open_split(plain_text, "train")
    for name in ("train", "dev"):
        found = [(x.graph, x.target) for x in open_split(plain_text, name)]
        assert found == [
            (x.graph, y) for x, y in zip(corpus.examples(), corpus.GERMAN, strict=True)
        ]
    assert parsed == corpus.ENGLISH


def test_any_cached_file_may_be_cut_short_or_overwritten(plain_text, monkeypatch, tmp_path):
    monkeypatch.setattr(Parser, "best_parses", lambda *_: corpus.GRAPHS)

    def prepared():
        data = prepare(plain_text.settings)
        return [[*data.dev], data.vocabulary.to_files(), [data.store[n] for n in range(6)]]

    whole, cache = copy.deepcopy(prepared()), tmp_path / "cache"
    shutil.copytree(cache, tmp_path / "whole")
    files = sorted(x for x in cache.rglob("*") if x.is_file() and x.stat().st_size)
    assert {x.relative_to(cache).parts[0] for x in files} == {"datasets", "parses", "prepared"}
    for n, file in enumerate(files):
        shutil.rmtree(cache)
        shutil.copytree(tmp_path / "whole", cache)
        if "parses" in file.parts:  # It is read only to build a dataset.
            shutil.rmtree(cache / "datasets")
        content = file.read_bytes()
        file.write_bytes(content[: len(content) // 2] if n % 2 else b"\xff" * len(content))
        np.testing.assert_equal(prepared(), whole, err_msg=str(file))


def test_files_of_different_lengths_are_refused_before_any_parsing(
    plain_text, monkeypatch, tmp_path
):
    monkeypatch.setattr(Parser, "best_parses", None)
    (tmp_path / "data.de").write_text(corpus.lines(corpus.GERMAN[1:]), "utf-8")
    with pytest.raises(amrjax.InputError, match="5"):
        open_split(plain_text, "train")
