"""`metrics.jsonl` and TensorBoard's events."""

import json
from collections.abc import Mapping
from pathlib import Path

from tensorboardX import SummaryWriter

from amrjax.storage.atomic import write_atomically


class MetricsLog:
    """Forgets what was logged after step `start`, since a resumed run takes those steps again."""

    def __init__(self, path: Path, start: int) -> None:
        lines = path.read_bytes().splitlines(keepends=True) if path.exists() else []
        kept = (
            line for line in lines if line.endswith(b"\n") and json.loads(line)["step"] <= start
        )
        write_atomically(path, b"".join(kept))
        self._file = path.open("a", buffering=1)
        self._events = SummaryWriter(str(path.parent), purge_step=start + 1 if lines else None)

    def write(self, step: int, values: Mapping[str, float]) -> None:
        self._file.write(json.dumps({"step": step, **values}) + "\n")
        for name, value in values.items():
            tag = name.replace("_", "/", 1) if name.startswith("dev_") else f"train/{name}"
            self._events.add_scalar(tag, value, step)

    def close(self) -> None:
        self._file.close()
        self._events.close()
