import functools
import hashlib
import http.server
import threading

import pytest
import tensorflow as tf
import tensorflow_datasets as tfds

from amrjax.datasets.amr_corpora import PenmanFiles
from amrjax.datasets.downloads import Download, fetch
from amrjax.datasets.grammar import synthetic_corpus
from amrjax.datasets.splits import open_split
from amrjax.runtime.errors import AmrjaxError
from amrjax.tasks.registry import task_of
from tests import corpus
from tests.corpus import settings_of


def split(name, preset="backparsing_small", **data):
    return open_split(task_of(settings_of(preset, corpus.flags(data=data))), name)


def targets(*arguments, **data):
    return [example.target for example in split(*arguments, **data)]


def test_examples_come_back_as_they_were_read_and_in_order(tmp_path):
    text = "".join(
        f"# ::id {n}\n# ::tok a {n}\n(a / a~e.0 :mod-of (b / b :quant 1))\n" for n in range(1_500)
    )
    (tmp_path / "a.amr").write_text(text)
    assert list(split("dev", train=tmp_path, dev=tmp_path)) == corpus.examples(text)


def test_a_changed_file_is_read_again_and_a_moved_one_is_not(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text("# ::snt one\n(a / a)")
    assert split("dev", dev=tmp_path / "a").key == split("dev", dev=tmp_path / "b").key
    (tmp_path / "a").write_text("# ::snt two\n(a / a)")
    assert targets("dev", dev=tmp_path / "a") == ["two"]


def test_without_dev_a_part_of_train_is_set_aside(tmp_path, caplog):
    (tmp_path / "a").write_text("".join(f"# ::snt {n}\n(a / a)\n" for n in range(50)))
    train, dev = targets("train", train=tmp_path), targets("dev", train=tmp_path)
    assert len(dev) == 5 and sorted(map(int, train + dev)) == list(range(50))
    assert "5 of the 50 training examples are set aside" in caplog.text
    assert split("test", train=tmp_path) is None


@pytest.mark.parametrize(
    ("dataset", "copies"),
    [
        ("ldc2015e86", ["amrs"]),
        ("ldc2017t10", ["amrs", "alignments"]),
        ("ldc2020t02", ["amrs", "alignments"]),
    ],
)
def test_an_ldc_release_is_read_with_its_alignments(dataset, copies, tmp_path):
    with pytest.raises(AmrjaxError, match=r"data\.manual_dir"):
        split("train", dataset=dataset, manual_dir=tmp_path)
    for copy in copies:
        for part in ("training", "dev", "test"):
            folder = tmp_path / "release" / "data" / copy / "split" / part
            folder.mkdir(parents=True)
            for genre in ("bolt", "wb"):
                key, mark = ("snt", "") if copy == "amrs" else ("tok", "~e.1")
                text = (
                    f"# AMR release; corpus: {genre}\n\n# ::{key} {part} {genre}\n(a / a{mark})\n"
                )
                (folder / f"{genre}.txt").write_text(text)
    for name, part in [("train", "training"), ("dev", "dev"), ("test", "test")]:
        examples = list(split(name, dataset=dataset, manual_dir=tmp_path))
        assert [example.target for example in examples] == [f"{part} bolt", f"{part} wb"]
        assert examples[0].links == (((1, 0),) if "alignments" in copies else None)


@pytest.mark.parametrize(
    ("preset", "dataset", "counts"),
    [
        ("backparsing_small", "little_prince", [1_274, 145, 143]),
        ("backparsing_small", "qald9", [368, 40, 150]),
        ("seq2seq_small", "multi30k", [29_000, 1_014, 1_000]),
    ],
)
def test_public_corpora_from_a_manual_folder(preset, dataset, counts, shared):
    data = {"dataset": dataset, "manual_dir": shared / "data" / "downloads"}
    assert [len(targets(name, preset, **data)) for name in ("train", "dev", "test")] == counts


def test_wmt16_comes_from_tfds(monkeypatch):
    def load(name, split, **_):
        assert tfds.builder_cls(name.split("/")[0]).builder_configs["de-en"]
        return tf.data.Dataset.from_tensor_slices({"en": [f"{split}."], "de": ["Grüße."]})

    monkeypatch.setattr(tfds, "load", load)
    (example,) = split("dev", "translation_wmt16:seq2seq")
    assert (example.source, example.target) == ("validation .", "Grüße .")


def test_the_synthetic_splits_share_no_sentence():
    sentences = [
        record.split("\n")[0] for records in synthetic_corpus().values() for record in records
    ]
    assert len(set(sentences)) == len(sentences)


@pytest.fixture
def served(tmp_path, monkeypatch):
    monkeypatch.setenv("AMRJAX_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "file").write_text("content")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/file"
        yield Download(url, hashlib.sha256(b"content").hexdigest())
        server.shutdown()


def test_a_download_is_checked_and_kept(served, tmp_path):
    with pytest.raises(AmrjaxError, match="SHA-256 is wrong"):
        fetch([served._replace(sha256="0" * 64)], "")
    paths = fetch([served], "")
    (tmp_path / "file").unlink()
    assert fetch([served], "") == paths


def test_a_failed_download_says_which_file_to_put_where(served, tmp_path):
    (tmp_path / "file").unlink()
    with pytest.raises(AmrjaxError, match=f"files in {tmp_path}:\n  file from {served.url}"):
        fetch([served], str(tmp_path))
    (tmp_path / "file").write_text("other")
    with pytest.raises(AmrjaxError, match="SHA-256 is not"):
        fetch([served], str(tmp_path))


def test_of_two_jobs_that_start_together_the_second_finds_what_the_first_built(tmp_path, caplog):
    (tmp_path / "a").write_text("# ::snt Together.\n(a / amr-empty)")
    first, second = (PenmanFiles({"train": [str(tmp_path / "a")]}, skip=False) for _ in range(2))
    first.build()
    second.build()
    second.report("train")
    assert second.count("train") == 1 and "stand-in" in caplog.text
