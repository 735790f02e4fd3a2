"""A mesh with one axis, `data`, which splits the rows of a batch and may split weights."""

from collections.abc import Iterable
from typing import Any, TypeVar

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

T = TypeVar("T")
AXIS = "data"


def make_mesh(devices: Iterable[Any] | None = None) -> Mesh:
    """Of all the job's devices by default. Each host's lie together."""
    ordered = sorted(devices or jax.devices(), key=lambda x: (x.process_index, x.id))
    return Mesh(np.array(ordered), (AXIS,))


def everywhere(mesh: Mesh) -> NamedSharding:
    return NamedSharding(mesh, PartitionSpec())


def by_rows(mesh: Mesh) -> NamedSharding:
    return NamedSharding(mesh, PartitionSpec(AXIS))


def split(mesh: Mesh, shape: tuple[int, ...]) -> NamedSharding:
    """Along the longest axis that the devices divide, if there is one."""
    axes = [axis for axis, size in enumerate(shape) if size % mesh.size == 0]
    if not axes:
        return everywhere(mesh)
    return NamedSharding(mesh, PartitionSpec(*[None] * max(axes, key=shape.__getitem__), AXIS))


def from_hosts(mesh: Mesh, own_rows: T) -> T:
    """The arrays that all hosts' rows make together."""
    return jax.make_array_from_process_local_data(by_rows(mesh), own_rows)


def on_this_host(tree: T) -> T:
    """Whole, on each of this host's devices. For the arrays of a job, all hosts must call it."""
    if not jax.tree.leaves(tree)[0].is_fully_addressable:
        whole = jax.jit(_same, out_shardings=everywhere(make_mesh()))(tree)
        tree = jax.tree.map(lambda x: x.addressable_data(0), whole)
    return jax.device_put(tree, everywhere(make_mesh(jax.local_devices())))


def _same(tree: T) -> T:
    return tree
