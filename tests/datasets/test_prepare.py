import itertools

import jax
import numpy as np

from amrjax.config import resolve
from amrjax.datasets.pipeline import batches
from amrjax.datasets.prepare import prepare
from amrjax.datasets.splits import open_split
from amrjax.features.buckets import make_buckets
from amrjax.features.plan import Plan
from tests import corpus


def settings_for(prefix, *flags):
    return resolve("dual2seq_small", [*corpus.flags(data={"train": prefix, "dev": prefix}), *flags])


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
        assert len(prepare(open_split(settings, "train"), settings)[1]) == 3
        for count in ("empty sentence: 1", "data.max_words=6: 2", "max_neighbours=1: 3"):
            assert count in caplog.text
    assert len(list(open_split(settings, "dev"))) == 6


def test_batches_from_a_later_step_are_those_of_an_unbroken_run(tmp_path):
    settings = settings_for(corpus.write_parallel(tmp_path))
    _, store = prepare(open_split(settings, "train"), settings)
    plan = Plan(make_buckets(store.lengths(), settings.batch), 0)
    unbroken = list(itertools.islice(batches(store, plan, 0), 20))
    jax.tree.map(
        np.testing.assert_array_equal,
        list(itertools.islice(batches(store, plan, 13), 7)),
        unbroken[13:],
    )
