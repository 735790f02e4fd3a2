"""Signals, kills and a full disk. `AMRJAX_KILLS=20` gives the long version."""

import os
import random
import signal
import time

from safetensors.numpy import load_file

from tests import corpus
from tests.jobs import QUICK, finish, until

KILLS = int(os.environ.get("AMRJAX_KILLS", "2"))
STEPS = 60 * (KILLS + 2)
FLAGS = QUICK + corpus.flags(
    batch={"tokens": 64, "rows_multiple": 2},
    train={"steps": STEPS, "eval_every": 40, "checkpoint_every": 20, "keep_checkpoints": 2},
)


def test_a_run_ends_as_if_unbroken_whatever_stops_it(jobs):
    stop_by_signals(jobs)
    fill_the_disk(jobs)
    kill_at_random_and_during_saves(jobs)
    finish(jobs.start("broken", *FLAGS), jobs.start("unbroken", *FLAGS))
    assert results(jobs, "broken") == results(jobs, "unbroken")


def stop_by_signals(jobs):
    for number in (signal.SIGTERM, signal.SIGINT):
        job = start_and_go_on(jobs, 3)
        job.send_signal(number)
        finish(job, status=128 + number)
        assert jobs.checkpoints("broken")[-1] == len(jobs.metrics("broken")) < STEPS


def fill_the_disk(jobs):
    cap = ["sh", "-c", 'ulimit -f 68 && exec "$@"', "sh"]  # Less than the weights, in blocks.
    before = jobs.checkpoints("broken")
    job = jobs.start("broken", *FLAGS, "--config.train.eval_every=10000", prefix=cap)
    finish(job, status=1)
    assert "checkpoint could not be written" in job.log() and "Traceback" not in job.log()
    assert jobs.checkpoints("broken") == before


def kill_at_random_and_during_saves(jobs):
    chance, folder, torn = random.Random(0), jobs.folder / "broken" / "checkpoints", 0
    for kill in range(KILLS):
        if kill % 5 == 4:
            job = jobs.start("broken", *FLAGS)
            time.sleep(chance.uniform(1, 8))  # As it starts, or restores.
        else:
            job = start_and_go_on(jobs, chance.randrange(1, 30))
            if kill % 2 == 0:
                until(lambda: any(folder.glob("*tmp*")), job)
            else:
                time.sleep(chance.uniform(0, 0.1))
        job.kill()
        finish(job, status=-signal.SIGKILL)
        torn += any(folder.glob("*tmp*"))
    print(f"{torn} of {KILLS} kills fell in a save")
    assert torn


def start_and_go_on(jobs, steps):
    goal, job = len(jobs.metrics("broken")) + steps, jobs.start("broken", *FLAGS)
    until(lambda: len(jobs.metrics("broken")) >= goal, job)
    return job


def results(jobs, name):
    weights = load_file(jobs.folder / name / "model" / "weights.safetensors")
    lines = [line | {"tokens_per_second": 0} for line in jobs.metrics(name)]
    return {key: x.tobytes() for key, x in weights.items()}, lines, jobs.checkpoints(name)
