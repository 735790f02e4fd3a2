"""`metrics.jsonl` and TensorBoard's events."""

import json
import tempfile
from collections.abc import Mapping
from pathlib import Path

from etils import epath
from tensorboardX import SummaryWriter

from amrjax.files import is_local, write_atomically


class MetricsLog:
    """Forgets what was logged after step `start`, since a resumed run takes those steps again.

    A bucket cannot append, so for one the files grow here, and `flush` copies them over.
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
        self._file.write(json.dumps({"step": step, **values}).encode() + b"\n")
        for name, value in values.items():
            tag = name.replace("_", "/", 1) if name.startswith("dev_") else f"train/{name}"
            self._events.add_scalar(tag, value, step)

    def flush(self) -> None:
        self._events.flush()
        for file in Path(self._staging.name).iterdir() if self._staging else ():
            write_atomically(self._folder / file.name, file.read_bytes())

    def close(self) -> None:
        self._file.close()
        self._events.close()
        if self._staging:
            self.flush()
            self._staging.cleanup()
