import itertools
from collections import Counter

import jax
import numpy as np
import pytest

from amrjax.datasets.pipeline import batches
from amrjax.datasets.splits import open_split
from amrjax.features.batch import HostShard
from amrjax.features.buckets import make_buckets
from amrjax.features.plan import BatchPlan
from amrjax.runtime.errors import AmrjaxError
from amrjax.tasks.registry import task_of
from amrjax.workflows.prepare import prepare
from tests import corpus
from tests.corpus import settings_of


def settings_for(prefix, *flags):
    return settings_of(
        "dual2seq_small", [*corpus.flags(data={"train": prefix, "dev": prefix}), *flags]
    )


def test_training_leaves_out_and_counts_what_dev_keeps(tmp_path, caplog):
    prefix = corpus.write_parallel(tmp_path)
    (tmp_path / "data.de").write_text(
        corpus.lines([*corpus.GERMAN[:4], "", corpus.GERMAN[5]]), "utf-8"
    )
    settings = settings_for(
        prefix, "--config.data.max_words=6", "--config.features.max_neighbours=1"
    )
    for _ in ("made", "reused"):
        caplog.clear()
        assert len(prepare(settings).store) == 3
        for count in ("empty sentence: 1", "data.max_words=6: 2", "max_neighbours=1: 3"):
            assert count in caplog.text
    assert len(list(open_split(task_of(settings), "dev"))) == 6


def test_repeats_follow_the_first_prefix_that_fits_an_id(tmp_path, caplog):
    records = zip(
        ["gold:1", "gold:2", "good", "other"], corpus.ENGLISH, corpus.GRAPHS, strict=False
    )
    path = tmp_path / "data.amr"
    path.write_text("".join("# ::id {}\n# ::snt {}\n{}\n\n".format(*x) for x in records), "utf-8")
    data = {"train": path, "dev": path, "repeats": "gold=3, go=2,bio=2"}
    store = prepare(settings_of("backparsing_small:baseline", corpus.flags(data=data))).store
    targets = [tuple(store[n]["target"]) for n in range(len(store))]
    assert list(Counter(targets).values()) == [3, 3, 2, 1]
    assert "has bio, but it applies to no example" in caplog.text and "has go" not in caplog.text


def test_a_preset_s_repeats_stay_with_its_dataset():
    assert settings_of("t5_open").data.repeats
    assert not settings_of("t5_open", ["--config.data.train=mine.amr"]).data.repeats


@pytest.mark.parametrize("repeats", ["gold", "gold=0", "=2", "gold=1.5", "gold=100"])
def test_malformed_repeats_are_refused(repeats):
    with pytest.raises(AmrjaxError, match=r"data\.repeats lists"):
        settings_of("t5_open", [f"--config.data.repeats={repeats}"])


def test_batches_from_a_later_step_are_those_of_an_unbroken_run(tmp_path):
    settings = settings_for(corpus.write_parallel(tmp_path))
    store = prepare(settings).store
    plan = BatchPlan(make_buckets(store.lengths(), settings.batch), 0)
    unbroken = list(itertools.islice(batches(store, plan, 0, HostShard()), 20))
    jax.tree.map(
        np.testing.assert_array_equal,
        list(itertools.islice(batches(store, plan, 13, HostShard()), 7)),
        unbroken[13:],
    )


def test_hosts_shares_make_up_the_batch_and_read_nothing_else(tmp_path):
    settings = settings_for(corpus.write_parallel(tmp_path))
    store = prepare(settings).store
    plan = BatchPlan(make_buckets(store.lengths(), settings.batch), 0)
    whole = next(batches(store, plan, 400_000, HostShard())).target
    shares = [next(batches(store, plan, 400_000, HostShard(n, 3, 2))).target for n in range(3)]
    assert len(whole) == 8 and [len(x) for x in shares] == [4, 4, 4]
    np.testing.assert_array_equal(np.concatenate(shares[:2]), whole)
    assert not shares[2].any()


def test_shards_on_all_cores_give_the_same_arrays_after_an_interruption(tmp_path, monkeypatch):
    (tmp_path / "data.amr").write_text(corpus.PENMAN, "utf-8")
    settings = settings_of(
        "backparsing_small",
        corpus.flags(data=dict.fromkeys(["train", "dev"], tmp_path / "data.amr")),
    )
    whole = prepare(settings).store
    monkeypatch.setenv("AMRJAX_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("amrjax.datasets.prepare._MIN_SHARD_SIZE", 2)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("amrjax.datasets.prepare.learn_vocabulary", lambda *_: 1 / 0)
        prepare(settings)
    monkeypatch.delattr("amrjax.datasets.splits.Split.records")  # What is done is not redone.
    sharded = prepare(settings).store
    assert len(list(tmp_path.glob("cache/prepared/*/*.values"))) == 3
    assert not list(tmp_path.glob("cache/prepared/*/*.raw"))
    np.testing.assert_equal([sharded[n] for n in range(6)], [whole[n] for n in range(6)])
    assert "relations" in whole[0]


def test_the_command_prepares_what_training_then_reuses(tmp_path, run):
    prefix = corpus.write_parallel(tmp_path)
    flags = [
        "--config=dual2seq_small",
        f"--config.data.train={prefix}",
        "--config.data.max_words=9",
    ]
    assert "Preparing" in run("prepare", *flags).err
    failed, _, err = run("prepare", *flags, "--config.model.width=8")
    assert not failed and "Preparing" not in err and "Training examples: 5" in err
    settings = settings_for(prefix)
    assert "relations" not in prepare(settings).store[0]
