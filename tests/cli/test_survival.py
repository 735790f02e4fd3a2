"""Signals, kills and a full disk. `AMRJAX_KILLS=20` gives the long version."""

import os
import random
import signal

from safetensors.numpy import load_file

from tests import corpus
from tests.jobs import QUICK, finish, signal_at

KILLS = int(os.environ.get("AMRJAX_KILLS", "2"))
STEPS = 40 * (KILLS + 1)
FLAGS = QUICK + corpus.flags(
    batch={"tokens": 64, "rows_multiple": 2},
    train={"steps": STEPS, "eval_every": 40, "checkpoint_every": 20, "keep_checkpoints": 2},
)


def test_a_run_ends_as_if_unbroken_whatever_stops_it(jobs):
    stop_by_signals(jobs)
    fill_the_disk(jobs)
    kill_at_random_and_during_saves(jobs)
    jobs.train_here("broken", *FLAGS)
    jobs.train_here("unbroken", *FLAGS)
    assert results(jobs, "broken") == results(jobs, "unbroken")


def stop_by_signals(jobs):
    for number in (signal.SIGTERM, signal.SIGINT):
        job = jobs.start("broken", *FLAGS, prefix=signal_at(steps_later(jobs, 3), number))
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
    chance, folder = random.Random(0), jobs.folder / "broken" / "checkpoints"
    for kill in range(KILLS):
        point = steps_later(jobs, chance.randrange(1, 30))
        if kill % 5 == 4:
            point = "parameters, on"  # It is about to restore.
        elif kill % 2 == 0:  # It is about to commit a save, or to write one.
            point = f"^{'open' if kill % 4 else 'os.rename'} .*checkpoint-tmp"
        job = jobs.start("broken", *FLAGS, prefix=signal_at(point, signal.SIGKILL))
        finish(job, status=-signal.SIGKILL)
        assert "tmp" not in point or any(folder.glob("*tmp*"))


def steps_later(jobs, steps):
    """The message that the run prints when it is that many steps past its log."""
    return f"^step {len(jobs.metrics('broken')) + steps} of"


def results(jobs, name):
    weights = load_file(jobs.folder / name / "model" / "weights.safetensors")
    lines = [line | {"tokens_per_second": 0} for line in jobs.metrics(name)]
    return {key: x.tobytes() for key, x in weights.items()}, lines, jobs.checkpoints(name)
