"""Training in real processes, on the test corpus."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from amrjax.cli.main import main
from tests import corpus

LAUNCHER = Path(__file__).parents[1] / "launch" / "train.py"

# A slow or busy machine may take any time, so processes count as hung only when they do no work.
IDLE_SECONDS = 240  # This is well over the minute in which a host notices that another is dead.
WORK_CPU_SECONDS = 2  # Heartbeat threads use less than this in IDLE_SECONDS.
MOST_CPU_SECONDS = 1_800  # This ends a wait for a process that spins, or trains on for ever.

# Runs a script, and signals it when a message or a file operation first matches a pattern.
_TRAP = """
import os, re, runpy, sys
_, number, pattern, _, *sys.argv = sys.argv
numbers, matches, write = [int(number)], re.compile(pattern).search, sys.stderr.write

def see(text):
    if numbers and matches(text):
        os.kill(os.getpid(), numbers.pop())

sys.stderr.write = lambda text: see(text) or write(text)
sys.addaudithook(lambda event, given: event in ("open", "os.rename") and see(f"{event} {given[0]}"))
runpy.run_path(sys.argv[0], run_name="__main__")
"""

# Less to compile, for tests that start many processes.
QUICK = corpus.flags(
    model=dict.fromkeys(["copy", "node_feedback", "edge_prediction", "edge_feedback"], False),
    optimiser={"schedule": "constant"},
    train={"select_by": "loss"},
)


class Jobs:
    def __init__(self, folder):
        self.folder, self.started = folder, []
        self.data = folder / "data.amr"
        self.data.write_text(corpus.PENMAN, "utf-8")

    def arguments(self, name, *flags):
        """The arguments of `train` for the run of this name."""
        keys = corpus.TINY + corpus.flags(data={"train": self.data, "dev": self.data})
        keys += [x for x in flags if x.startswith("--config.")]
        others = [x for x in flags if x not in keys]
        config = ["--config=backparsing_small", *corpus.in_effect("backparsing_small", keys)]
        return [*config, "--workdir", str(self.folder / name), *others]

    def train_here(self, name, *flags):
        """Trains in this process, for a run that only others are compared with."""
        with pytest.raises(SystemExit) as stop:
            main(["train", *self.arguments(name, *flags)])
        assert not stop.value.code

    def start(self, name, *flags, devices=1, prefix=()):
        log = self.folder / f"{name}.{len(self.started)}.log"
        with log.open("w") as file:
            process = subprocess.Popen(
                [*prefix, sys.executable, LAUNCHER, *self.arguments(name, *flags)],
                stderr=file,
                env=os.environ | {"JAX_NUM_CPU_DEVICES": str(devices), "JAX_PLATFORMS": "cpu"},
            )
        process.log = lambda: log.read_text("utf-8", "replace")
        process.peers = self.started
        self.started.append(process)
        return process

    def start_two(self, name, *flags):
        with socket.create_server(("127.0.0.1", 0)) as server:
            address = f"--coordinator=127.0.0.1:{server.getsockname()[1]}"
        return [
            self.start(name, *flags, address, "--processes=2", f"--process-id={n}") for n in (0, 1)
        ]

    def metrics(self, name):
        path = self.folder / name / "metrics.jsonl"
        lines = path.read_text().split("\n")[:-1] if path.exists() else []
        return [json.loads(line) for line in lines]

    def checkpoints(self, name):
        return sorted(int(path.name) for path in (self.folder / name).glob("checkpoints/*[0-9]"))

    def close(self):
        for process in self.started:
            process.kill()
            process.wait()


def signal_at(pattern, number):
    """A `prefix` for `Jobs.start` that signals the job at an exact point of its run.

    The pattern is sought in each message, and in `open PATH` or `os.rename PATH` for each file.
    """
    return [sys.executable, "-c", _TRAP, str(int(number)), pattern]


def finish(*processes, status=0):
    for process in processes:
        assert wait(process) == status, process.log()


def wait(process):
    """Returns the exit status of a process, once it has ended."""
    until(lambda: process.poll() is not None, process)
    return process.returncode


def until(condition, process):
    """Waits for a condition for as long as the process lives and it or its peers do some work."""
    cpu, written = _cpu_seconds(process.peers), 0
    start, worked, since = dict(cpu), 0, time.monotonic()
    while not condition():
        assert process.poll() is None or condition(), process.log()
        time.sleep(0.1)
        cpu |= _cpu_seconds(process.peers)
        used = sum(seconds - start.get(pid, 0) for pid, seconds in cpu.items())
        size = sum(len(peer.log()) for peer in process.peers)
        if used > worked + WORK_CPU_SECONDS or size > written:
            worked, written, since = used, size, time.monotonic()
        assert time.monotonic() - since < IDLE_SECONDS, f"It has hung:\n{process.log()}"
        assert used < MOST_CPU_SECONDS, f"It works without end:\n{process.log()}"


def _cpu_seconds(processes):
    seconds = {}
    for process in processes:
        if process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                times = psutil.Process(process.pid).cpu_times()
                seconds[process.pid] = times.user + times.system
    return seconds
