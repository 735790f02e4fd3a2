"""Writes a run's metrics to `metrics.jsonl` and to TensorBoard's event files."""

import json
import tempfile
from collections.abc import Mapping
from pathlib import Path

from etils import epath
from tensorboardX import SummaryWriter

from amrjax.runtime.files import is_local, write_atomically


class MetricsLog:
    """Appends training metrics to `metrics.jsonl` and to TensorBoard's event files.

    Metrics already logged after step `start` are dropped, because a resumed run repeats those
    steps. A file in a cloud bucket cannot be appended to, so there the files are written locally
    and `flush` uploads them.
    """

    def __init__(self, path: epath.Path, start: int) -> None:
        lines = path.read_bytes().splitlines(keepends=True) if path.exists() else []
        kept = (
            line for line in lines if line.endswith(b"\n") and json.loads(line)["step"] <= start
        )
        self._folder = path.parent
        self._staging = None if is_local(path) else tempfile.TemporaryDirectory()
        local = Path(self._staging.name if self._staging else path.parent, path.name)
        write_atomically(local, b"".join(kept))
        self._file = local.open("ab", buffering=0)
        self._events = SummaryWriter(str(local.parent), purge_step=start + 1 if lines else None)

    def write(self, step: int, values: Mapping[str, float]) -> None:
        """Logs one step's values. Step 0 begins the log anew."""
        if step == 0:
            self._file.truncate(0)
        self._file.write(json.dumps({"step": step, **values}).encode() + b"\n")
        for name, value in values.items():
            tag = name.replace("_", "/", 1) if name.startswith("dev_") else f"train/{name}"
            self._events.add_scalar(tag, value, step)

    def flush(self) -> None:
        """Makes everything that has been logged visible in the work folder."""
        self._events.flush()
        for file in Path(self._staging.name).iterdir() if self._staging else ():
            write_atomically(self._folder / file.name, file.read_bytes())

    def close(self) -> None:
        """Flushes and closes the files."""
        self._file.close()
        self._events.close()
        if self._staging:
            self.flush()
            self._staging.cleanup()
