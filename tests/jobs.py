"""Training in real processes, on the test corpus."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

from tests import corpus

LAUNCHER = Path(__file__).parents[1] / "launch" / "train.py"
PATIENCE = 240  # Seconds after which a process counts as hung.

# Less to compile, for tests that start many processes.
QUICK = corpus.flags(
    model=dict.fromkeys(["copy", "edge_prediction", "edge_feedback"], False),
    optimiser={"schedule": "constant"},
    train={"select_by": "loss"},
)


class Jobs:
    def __init__(self, folder):
        self.folder, self.started = folder, []
        self.data = folder / "data.amr"
        self.data.write_text(corpus.PENMAN, "utf-8")

    def start(self, name, *flags, devices=1, prefix=()):
        paths = corpus.flags(data={"train": self.data, "dev": self.data})
        command = [sys.executable, LAUNCHER, "--config", "backparsing_small", *corpus.TINY, *paths]
        log = self.folder / f"{name}.{len(self.started)}.log"
        with log.open("w") as file:
            process = subprocess.Popen(
                [*prefix, *command, "--workdir", self.folder / name, *flags],
                stderr=file,
                env=os.environ | {"JAX_NUM_CPU_DEVICES": str(devices), "JAX_PLATFORMS": "cpu"},
            )
        process.log = log.read_text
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


def finish(*processes, status=0):
    for process in processes:
        assert process.wait(PATIENCE) == status, process.log()


def until(condition, process):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline, process.log()
        time.sleep(0.002)
