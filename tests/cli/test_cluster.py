"""Many devices and many processes give the run of one. All of it stays on loopback."""

import signal

import pytest

from tests import corpus
from tests.jobs import QUICK, finish, until, wait
from tests.released import runs

STEPS = corpus.flags(train={"steps": 12, "eval_every": 6, "checkpoint_every": 6})
SHARDED = "--config.train.shard_weights=True"


@pytest.fixture(scope="module")
def tuning(generator):
    """Flags to fine-tune a model gently, so that no rounding can change its best sentences."""
    own = corpus.flags(
        optimiser={"learning_rate": 0.001}, train={"init_from": generator, "select_by": "bleu"}
    )
    stored = runs.stored_flags(generator, "features", "model", "loss", "search")
    return [*stored, *corpus.NO_DROPOUT, *STEPS, *own, "--config.search.require_names=False"]


@pytest.fixture(scope="module")
def assert_like_one_device(jobs, tuning):
    jobs.train_here("one", *tuning)

    def check(name):
        for ours, theirs in zip(jobs.metrics(name), jobs.metrics("one"), strict=True):
            ours["tokens_per_second"] = theirs["tokens_per_second"] = 0
            assert ours == pytest.approx(theirs, rel=1e-3)
        assert ours["dev_chrf"] == pytest.approx(100)

    return check


@pytest.mark.parametrize("flags", [[], [SHARDED]], ids=["whole", "sharded"])
def test_four_devices(jobs, tuning, assert_like_one_device, flags):
    finish(job := jobs.start(name := f"four{len(flags)}", *tuning, *flags, devices=4))
    assert "on 4 x cpu" in job.log()
    assert_like_one_device(name)


@pytest.mark.parametrize("flags", [[], [SHARDED]], ids=["whole", "sharded"])
def test_two_processes(jobs, tuning, assert_like_one_device, flags):
    finish(*(both := jobs.start_two(name := f"two{len(flags)}", *tuning, *flags)))
    assert "on 2 x cpu" in both[0].log() and "step" not in both[1].log()
    assert_like_one_device(name)


def test_a_refusal_ends_both_processes(jobs, tuning, assert_like_one_device):
    finish(*(both := jobs.start_two("one", *tuning, "--config.seed=1")), status=1)
    assert "seed was 0 and is now 1" in both[0].log() + both[1].log()


def test_one_of_two_is_killed_then_signalled_and_the_run_goes_on_alone(jobs, run):
    flags = [*STEPS, *QUICK, SHARDED, "--config.train.steps=100000"]
    first, second = jobs.start_two("lost", *flags)
    until(lambda: jobs.checkpoints("lost"), first)
    second.kill()
    assert wait(first) != 0

    reached, (first, second) = len(jobs.metrics("lost")), jobs.start_two("lost", *flags)
    until(lambda: len(jobs.metrics("lost")) > reached + 1, first)
    second.send_signal(signal.SIGTERM)
    finish(first, second, status=128 + signal.SIGTERM)
    assert "Resuming after step" in first.log()

    last = jobs.checkpoints("lost")[-1]
    alone = run(
        "train", *jobs.arguments("lost", *STEPS, *QUICK, f"--config.train.steps={last + 2}")
    )
    assert not alone.failed and f"Resuming after step {last}" in alone.err
    assert [line["step"] for line in jobs.metrics("lost")] == list(range(1, last + 3))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--processes=2"], "give all of --coordinator"),
        (["--coordinator=127.0.0.1", "--processes=2", "--process-id=0"], "takes HOST:PORT"),
        (["--cluster=slurm"], "started by srun"),
    ],
)
def test_half_a_cluster_is_refused_before_anything_is_joined(
    flags, cause, run, tmp_path, monkeypatch
):
    monkeypatch.delenv("SLURM_JOB_ID", raising=False)
    monkeypatch.delattr("jax.distributed.initialize")
    assert cause in run("train", "--config=demo", "--workdir", tmp_path, *flags).err
