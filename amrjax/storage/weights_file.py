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

_CHECKSUM = "crc32"


def write_weights(
    path: epath.Path, arrays: Mapping[str, np.ndarray], metadata: dict[str, str]
) -> None:
    """Replaces the file in one step. The checksum is inside it, so that the two always agree."""
    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    metadata = metadata | {_CHECKSUM: _checksum(contiguous)}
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
    checksum = _checksum(arrays)
    if checksum != (metadata.get(_CHECKSUM) or checksum_of_older_weights(arrays, checksum)):
        cause = "the weights are damaged: their checksum has changed, or they are not finite"
        raise InputError(str(path), None, cause)
    return arrays, metadata


def _checksum(arrays: Mapping[str, np.ndarray]) -> str:
    checksum = 0
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name].reshape(-1).view(np.uint8).data, checksum)
    return f"{checksum:08x}"
