"""The shell scripts, against stand-ins for the programs that they call."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

LAUNCH = Path(__file__).parents[1] / "launch"
FLAGS = ["--config", "demo", "--workdir", 'it\'s a $(run) `here`; & "there" *\n\\ é']


@pytest.fixture
def call(tmp_path):
    """Runs a script, and gives its result and the calls that the stand-ins got."""
    log = tmp_path / "calls"
    for name in ("srun", "scontrol", "gcloud", "nohup"):
        (tmp_path / name).write_text(
            f"#!{sys.executable}\nimport json, os, shutil, sys\n"
            f"print(json.dumps([{name!r}, *sys.argv[1:]]), file=open({str(log)!r}, 'a'))\n"
            f"if 'scp' in sys.argv: shutil.copy(sys.argv[5], {str(tmp_path)!r})\n"
            f"sys.exit(int(os.environ.get({name!r}, 0)))"
        )
        (tmp_path / name).chmod(0o755)

    def call(*command, **variables):
        log.write_text("")
        env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"} | variables
        result = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
        return result, [json.loads(line) for line in log.read_text().splitlines()]

    return call


@pytest.fixture
def tpu_script(tmp_path):
    checkout = tmp_path / "checkout"
    shutil.copytree(LAUNCH, checkout / "launch")
    (checkout / ".gitignore").write_text("*.secret")
    (checkout / "key.secret").touch()
    subprocess.run(["git", "init", "--quiet", checkout], check=True)
    return checkout / "launch" / "tpu.sh"


@pytest.mark.parametrize(("status", "requeued"), [(0, False), (1, False), (143, True)])
def test_slurm_requeues_only_a_run_that_sigterm_stopped(call, status, requeued):
    job = {"SLURM_JOB_ID": "7", "SLURM_CPUS_PER_TASK": "3", "srun": str(status)}
    result, (first, *rest) = call(LAUNCH / "slurm.sh", *FLAGS, **job)
    assert first == ["srun", "--cpus-per-task=3", "amrjax", "train", "--cluster", "slurm", *FLAGS]
    assert (result.returncode, rest) == (status, [["scontrol", "requeue", "7"]] * requeued)


def test_tpu_hosts_get_the_working_tree_and_the_flags_as_typed(call, tpu_script, tmp_path):
    result, calls = call(tpu_script, "pod", "zone-a", *FLAGS)
    assert result.returncode == 0 and [words[4] for words in calls] == ["scp", "ssh", "ssh"]
    assert all({"--zone=zone-a", "--worker=all"} <= set(words) for words in calls)
    with tarfile.open(tmp_path / "amrjax.tar") as archive:
        assert "launch/train.py" in archive.getnames() and "key.secret" not in archive.getnames()
    (tmp_path / "amrjax").mkdir()
    _, (started,) = call("sh", "-c", calls[-1][-1].removeprefix("--command=") + " wait")
    assert started[2:] == ["launch/train.py", "--cluster", "auto", *FLAGS]


def test_a_dry_run_prints_the_commands_and_calls_nothing(call, tpu_script):
    result, calls = call(tpu_script, "--dry-run", "pod", "zone-a", *FLAGS)
    last = call(tpu_script, "pod", "zone-a", *FLAGS)[1][-1]
    assert calls == [] and shlex.split(result.stdout)[-len(last) :] == last
    assert "usage" in call(tpu_script, *FLAGS)[0].stderr
