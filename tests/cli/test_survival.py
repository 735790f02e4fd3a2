"""Signals, kills and a full disk. `AMRJAX_KILLS=20` gives the long version."""

import os
import random
import resource
import signal
import time

import pytest
from safetensors.numpy import load_file

from tests import corpus
from tests.jobs import finish, until

KILLS = int(os.environ.get("AMRJAX_KILLS", "2"))
STEPS = 60 * (KILLS + 4)
FLAGS = corpus.flags(
    batch={"tokens": 64, "rows_multiple": 2},
    train={"steps": STEPS, "eval_every": 20, "checkpoint_every": 10, "keep_checkpoints": 2}
    | {"select_by": "loss"},
)


@pytest.fixture(scope="module")
def assert_ends_as_if_unbroken(jobs):
    finish(jobs.start("unbroken", *FLAGS))

    def results(name):
        weights = load_file(jobs.folder / name / "model" / "weights.safetensors")
        lines = [line | {"tokens_per_second": 0} for line in jobs.metrics(name)]
        return {key: x.tobytes() for key, x in weights.items()}, lines, jobs.checkpoints(name)

    def check(name):
        finish(jobs.start(name, *FLAGS))
        assert results(name) == results("unbroken")

    return check


def test_sigkill_at_random_moments_and_during_saves(jobs, assert_ends_as_if_unbroken):
    chance, folder, torn = random.Random(0), jobs.folder / "killed" / "checkpoints", 0
    for kill in range(KILLS):
        goal = len(jobs.metrics("killed")) + chance.randrange(12, 30)
        job = jobs.start("killed", *FLAGS)
        if kill % 5 == 4:
            time.sleep(chance.uniform(1, 5))  # As it starts, or restores.
        else:
            until(lambda goal=goal: len(jobs.metrics("killed")) >= goal, job)
            if kill % 2 == 0:
                until(lambda: any(folder.glob("*tmp*")), job)
            else:
                time.sleep(chance.uniform(0, 0.1))
        job.kill()
        finish(job, status=-signal.SIGKILL)
        torn += any(folder.glob("*tmp*"))
    print(f"{torn} of {KILLS} kills fell in a save")
    assert torn
    assert_ends_as_if_unbroken("killed")


def test_signals_save_and_a_failed_write_spoils_nothing(jobs, assert_ends_as_if_unbroken):
    for number in (signal.SIGTERM, signal.SIGINT):
        goal, job = len(jobs.metrics("stopped")) + 3, jobs.start("stopped", *FLAGS)
        until(lambda goal=goal: len(jobs.metrics("stopped")) >= goal, job)
        job.send_signal(number)
        finish(job, status=128 + number)
        assert jobs.checkpoints("stopped")[-1] == len(jobs.metrics("stopped")) < STEPS

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (35_000, 35_000))

    before = jobs.checkpoints("stopped")
    job = jobs.start("stopped", *FLAGS, "--config.train.eval_every=1000", preexec_fn=fill_disk)
    finish(job, status=1)
    assert "checkpoint could not be written" in job.log()
    assert jobs.checkpoints("stopped") == before
    assert_ends_as_if_unbroken("stopped")
