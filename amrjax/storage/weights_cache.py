"""Keeps weights that take seconds to derive in the cache, and maps them from there."""

import contextlib
import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import numpy as np

from amrjax.models.ops.step_kernel import StepKernel
from amrjax.runtime.cache import cache_dir, code_version, content_key
from amrjax.runtime.cache_entries import is_intact, lock_of, seal

_CODE = (("models", "backbones", "storage"), ())
_STRUCTURE = "structure.json"


def cached_weights(key: object, make: Callable[[], Any]) -> Any:
    """Returns a tree of dicts, lists and `StepKernel`s over read-only arrays, which it makes once.

    Processes that map the same files share their memory.
    """
    folder = cache_dir("weights") / content_key(key, code_version(*_CODE))
    with contextlib.ExitStack() as held:
        try:
            folder.parent.mkdir(exist_ok=True)
            held.enter_context(lock_of(folder))
        except OSError:  # A read-only cache only costs time.
            return make()
        if not is_intact(folder):
            tree = make()
            try:
                _write(folder, tree)
            except OSError:  # So does a full one.
                shutil.rmtree(folder, ignore_errors=True)
                return tree
        return _read(folder, json.loads((folder / _STRUCTURE).read_bytes()))


def _write(folder: Path, tree: Any) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    arrays, structure = jax.tree.flatten(tree)
    for number, array in enumerate(arrays):
        np.save(folder / f"{number}.npy", np.ascontiguousarray(array).reshape(np.shape(array)))
    numbered = jax.tree.map(
        lambda x: {"": [*x]} if isinstance(x, StepKernel) else x,
        jax.tree.unflatten(structure, range(len(arrays))),
        is_leaf=lambda x: isinstance(x, StepKernel),
    )
    (folder / _STRUCTURE).write_text(json.dumps(numbered), "utf-8")
    seal(folder)


def _read(folder: Path, node: Any) -> Any:
    if isinstance(node, int):
        return np.asarray(np.load(folder / f"{node}.npy", mmap_mode="r"))
    if isinstance(node, list):
        return [_read(folder, x) for x in node]
    if node and "" in node:
        return StepKernel(*_read(folder, node[""]))
    return node and {name: _read(folder, x) for name, x in node.items()}
