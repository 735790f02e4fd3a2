"""The last few states of a run, written by Orbax in the background and atomically."""

from pathlib import Path
from typing import Any

import jax
import orbax.checkpoint as ocp


class Checkpoints:
    """Each holds `params`, the `optimiser`'s state, and plain values about the run's `progress`."""

    def __init__(self, folder: Path, keep: int | None = None) -> None:
        """Without `keep`, the folder is only read."""
        writes = keep is not None
        options = ocp.CheckpointManagerOptions(
            max_to_keep=keep, read_only=not writes, create=writes, cleanup_tmp_directories=writes
        )
        self._manager = ocp.CheckpointManager(folder.absolute(), options=options)

    def __enter__(self) -> "Checkpoints":
        return self

    def __exit__(self, *_: object) -> None:
        self._manager.close()

    def steps(self) -> list[int]:
        return sorted(self._manager.all_steps())

    def save(self, step: int, arrays: dict[str, Any], progress: dict[str, Any]) -> None:
        items = {name: ocp.args.StandardSave(tree) for name, tree in arrays.items()}
        self._manager.save(
            step, args=ocp.args.Composite(**items, progress=ocp.args.JsonSave(progress))
        )

    def arrays(self, step: int, item: str, shapes: Any, sharding: jax.sharding.Sharding) -> Any:
        """`params` or `optimiser`, placed by `sharding` whatever devices wrote it."""
        like = jax.tree.map(
            lambda x: jax.ShapeDtypeStruct(x.shape, x.dtype, sharding=sharding), shapes
        )
        items = ocp.args.Composite(**{item: ocp.args.StandardRestore(like)})
        return self._manager.restore(step, args=items)[item]

    def progress(self, step: int) -> dict[str, Any]:
        items = ocp.args.Composite(progress=ocp.args.JsonRestore())
        return self._manager.restore(step, args=items)["progress"]
