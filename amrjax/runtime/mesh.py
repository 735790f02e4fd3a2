"""The device mesh, whose one axis, `data`, shards the rows of a batch and optionally weights."""

from collections.abc import Iterable
from typing import Any, TypeVar

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

T = TypeVar("T")
AXIS = "data"


def make_mesh(devices: Iterable[Any] | None = None) -> Mesh:
    """Returns a mesh of the devices, by default all of the job's, ordered by host."""
    ordered = sorted(devices or jax.devices(), key=lambda x: (x.process_index, x.id))
    return Mesh(np.array(ordered), (AXIS,))


def replicated(mesh: Mesh) -> NamedSharding:
    """Returns the sharding that copies an array to every device."""
    return NamedSharding(mesh, PartitionSpec())


def sharded_by_rows(mesh: Mesh) -> NamedSharding:
    """Returns the sharding that splits an array's first axis over the devices."""
    return NamedSharding(mesh, PartitionSpec(AXIS))


def sharded_weights(mesh: Mesh, shape: tuple[int, ...]) -> NamedSharding:
    """Returns the sharding that splits a weight array of this shape over the devices.

    It splits the longest axis whose size is a multiple of the number of devices. If there is no
    such axis, the array is replicated.
    """
    axes = [axis for axis, size in enumerate(shape) if size % mesh.size == 0]
    if not axes:
        return replicated(mesh)
    return NamedSharding(mesh, PartitionSpec(*[None] * max(axes, key=shape.__getitem__), AXIS))


def global_batch(mesh: Mesh, local_rows: T) -> T:
    """Joins each host's rows into global arrays that are sharded by rows."""
    return jax.make_array_from_process_local_data(sharded_by_rows(mesh), local_rows)


def copy_to_local_devices(tree: T) -> T:
    """Gives each of this host's devices a full copy of every array in the tree.

    In a multi-host job, every host must call it.
    """
    if not jax.tree.leaves(tree)[0].is_fully_addressable:
        whole = jax.jit(_identity, out_shardings=replicated(make_mesh()))(tree)
        tree = jax.tree.map(lambda x: x.addressable_data(0), whole)
    return jax.device_put(tree, replicated(make_mesh(jax.local_devices())))


def _identity(tree: T) -> T:
    return tree
