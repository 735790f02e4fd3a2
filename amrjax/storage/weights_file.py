"""Writes and reads `weights.safetensors`, whose metadata has a checksum of its arrays."""

import json
import zlib
from collections.abc import Mapping

import numpy as np
import safetensors.numpy
from etils import epath

from amrjax.runtime.errors import InputError
from amrjax.runtime.files import write_atomically
from amrjax.storage.migrations import checksum_of_older_weights

_CHECKSUM, _SCALES, _LARGEST = "crc32", ":scales", 127


def in_eight_bits(arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Rounds each matrix of a layer to int8, with scales that `read_weights` multiplies back in."""
    rounded = dict(arrays)
    for name in (x for x in arrays if x.endswith(("kernel", "adapter_down", "adapter_up"))):
        matrix = np.asarray(arrays[name], np.float32)
        longer_axis = -1 if matrix.shape[-1] > matrix.shape[-2] else -2
        scales = np.maximum(np.abs(matrix).max(longer_axis, keepdims=True), 1e-30) / _LARGEST
        rounded |= {name: np.round(matrix / scales).astype(np.int8), name + _SCALES: scales}
    return rounded


def write_weights(
    path: epath.Path, arrays: Mapping[str, np.ndarray], metadata: dict[str, str]
) -> None:
    """Replaces the file in one step. The checksum is inside it, so that the two always agree."""
    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    metadata = metadata | {_CHECKSUM: checksum(contiguous)}
    write_atomically(path, safetensors.numpy.save(contiguous, metadata))


def read_weights(path: epath.Path) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    """Returns the arrays and the metadata, and raises `InputError` if the file is damaged."""
    try:
        content = path.read_bytes()
        arrays = safetensors.numpy.load(content)
    except (OSError, safetensors.SafetensorError) as error:
        raise InputError(str(path), None, f"the weights are missing or damaged ({error})") from None
    # The library gives metadata only for a local file, so it is read from the JSON header.
    header = content[8 : 8 + int.from_bytes(content[:8], "little")]
    metadata = json.loads(header).get("__metadata__", {})
    own = checksum(arrays)
    if own != (metadata.get(_CHECKSUM) or checksum_of_older_weights(arrays, own)):
        cause = "the weights are damaged: their checksum has changed, or they are not finite"
        raise InputError(str(path), None, cause)
    for name in [x.removesuffix(_SCALES) for x in arrays if x.endswith(_SCALES)]:
        arrays[name] = arrays[name] * arrays.pop(name + _SCALES)
    return arrays, metadata


def checksum(arrays: Mapping[str, np.ndarray]) -> str:
    """Returns the CRC-32 of contiguous arrays, in the order of their names."""
    total = 0
    for name in sorted(arrays):
        total = zlib.crc32(arrays[name].reshape(-1).view(np.uint8).data, total)
    return f"{total:08x}"
