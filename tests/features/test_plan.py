from collections import Counter

import numpy as np

from amrjax.config.training import BatchSettings
from amrjax.features.buckets import make_buckets
from amrjax.features.plan import BatchPlan

LENGTHS = np.random.default_rng(0).integers(1, 60, (500, 6))
BUCKETS = make_buckets(LENGTHS, BatchSettings(tokens=512, rows_multiple=4, buckets=5, max_rows=12))


def test_each_example_fits_its_one_bucket():
    assert len(BUCKETS) == 5
    assert sorted(np.concatenate([bucket.members for bucket in BUCKETS])) == list(range(500))
    for members, rows, capacity in BUCKETS:
        assert (LENGTHS[members] <= capacity).all()
        assert rows in (4, 8, 12) and rows * capacity.target <= 512


def test_lengths_can_be_padded_to_a_multiple():
    for members, _, capacity in make_buckets(LENGTHS, BatchSettings(length_multiple=8)):
        assert all(x % 8 == 0 for x in capacity)
        assert (capacity - LENGTHS[members].max(0) < 8).all() and (
            LENGTHS[members] <= capacity
        ).all()


def test_batches_are_full_and_every_example_is_seen_about_as_often():
    plan, seen = BatchPlan(BUCKETS, 0), Counter()
    for step in range(round(10 * plan.steps_per_epoch)):
        bucket, members = plan[step]
        assert len(members) == bucket.rows and set(members) <= set(bucket.members)
        seen.update(members.tolist())
    assert len(seen) == 500 and set(seen.values()) <= {9, 10, 11}


def test_a_step_depends_on_the_seed_and_not_on_the_steps_before_it():
    walked = BatchPlan(BUCKETS, 0)
    for step in range(399_900, 400_000):
        walked[step]
    assert walked[400_000][1].tolist() == BatchPlan(BUCKETS, 0)[400_000][1].tolist()
    assert walked[400_000][1].tolist() != BatchPlan(BUCKETS, 1)[400_000][1].tolist()
