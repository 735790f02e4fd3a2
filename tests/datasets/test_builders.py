import functools
import hashlib
import http.server
import itertools
import threading
import types
from pathlib import Path

import pytest
import tensorflow as tf
import tensorflow_datasets as tfds

from amrjax.datasets.amr_corpora import PenmanFiles
from amrjax.datasets.downloads import Download, fetch
from amrjax.datasets.splits import open_split
from amrjax.datasets.synthetic import synthetic_corpus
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
    assert (
        split("dev", dev=tmp_path / "a").description == split("dev", dev=tmp_path / "b").description
    )
    (tmp_path / "a").write_text("# ::snt two\n(a / a)")
    assert targets("dev", dev=tmp_path / "a") == ["two"]


def test_without_dev_a_part_of_train_is_set_aside(tmp_path, caplog):
    (tmp_path / "a").write_text("".join(f"# ::snt {n}\n(a / a)\n" for n in range(50)))
    train, dev = targets("train", train=tmp_path), targets("dev", train=tmp_path)
    assert len(dev) == 5 and sorted(map(int, train + dev)) == list(range(50))
    assert "5 of the 50 training examples are set aside" in caplog.text
    assert split("test", train=tmp_path) is None


def write_release(folder, stem, copies=("amrs", "alignments"), extra=""):
    texts = {"amrs": "::snt A {}-off.\n(a / a)", "alignments": "::tok a {} @-@ off .\n(a / a~e.3)"}
    for copy, part in itertools.product(copies, ("training", "dev", "test")):
        path = folder / "data" / copy / "split" / part / f"{stem}-{copy}-{part}-bolt.txt"
        path.parent.mkdir(parents=True)
        path.write_text(f"# AMR release\n\n# ::id 1\n# {texts[copy].format(part)}\n\n{extra}")


def test_an_ldc_release_is_found_among_others_and_through_links(tmp_path):
    data = {"dataset": "ldc2015e86", "manual_dir": tmp_path / "ldc"}
    with pytest.raises(AmrjaxError, match=r"licensed.*data\.manual_dir"):
        split("train", **data)
    write_release(tmp_path / "ldc" / "amr3", "amr-release-3.0")
    with pytest.raises(AmrjaxError, match="holds LDC2020T02, and not LDC2015E86"):
        split("train", **data)
    write_release(tmp_path / "elsewhere", "deft-p2-amr-r1", ["amrs"])
    (tmp_path / "ldc" / "link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "ldc" / "loop").symlink_to(tmp_path / "ldc")
    assert [(x.target, x.links) for x in split("train", **data)] == [("A training-off.", None)]


def test_the_aligned_copy_gives_its_tokens_only_to_a_preset_that_tokenises(tmp_path):
    write_release(tmp_path, "amr-release-2.0")
    data = {"dataset": "ldc2017t10", "manual_dir": tmp_path}
    tokenised, raw = (split("dev", x, **data) for x in ("backparsing_ldc2017t10", "t5_base"))
    assert [x.target for x in (*tokenised, *raw)] == ["a dev @-@ off .", "A dev-off."]
    assert [(x.words()[3], x.links) for x in (*tokenised, *raw)] == [("off", ((3, 0),))] * 2
    assert tokenised.description == raw.description, (
        "a run that began on the tokenised text must resume"
    )


def test_an_ldc_release_skips_bad_records_in_training_alone(tmp_path):
    write_release(tmp_path, "renamed", extra="# ::id 2\n# ::snt B\n(b / b\n")
    data = {"dataset": "ldc2020t02", "manual_dir": tmp_path}
    with pytest.raises(AmrjaxError, match=r"dev-bolt.txt:\d+: .*lacks 1 closing"):
        split("train", **data, on_error="skip")
    for path in (x for x in tmp_path.rglob("*.txt") if "training" not in x.name):
        path.write_text(path.read_text().partition("# ::id 2")[0])
    assert targets("train", **data, on_error="skip") == ["A training-off."]
    with pytest.raises(AmrjaxError, match=r"training-bolt.txt:\d+: .*lacks 1 closing"):
        split("train", **data)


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
    monkeypatch.setattr("pooch.core.time", types.SimpleNamespace(sleep=lambda seconds: None))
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


def test_a_download_is_tried_again_and_its_real_cause_is_shown(served, monkeypatch):
    handler, refusals = http.server.SimpleHTTPRequestHandler, [429] * 6
    serve = handler.do_GET
    monkeypatch.setattr(
        handler, "do_GET", lambda self: self.send_error(refusals.pop()) if refusals else serve(self)
    )
    with pytest.raises(AmrjaxError, match="429 Client Error: Too Many Requests"):
        fetch([served], "")
    (path,) = map(Path, fetch([served], ""))
    assert path.read_text() == "content" and not refusals
    path.write_text("cont")
    assert Path(*fetch([served], "")).read_text() == "content"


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
