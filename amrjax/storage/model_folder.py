"""Saves and loads the model folder, which holds all that a trained model needs."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

import jax
import numpy as np
import safetensors.numpy
from etils import epath
from flax.traverse_util import flatten_dict, unflatten_dict

from amrjax.models.network import Network, Params
from amrjax.runtime.errors import InputError
from amrjax.runtime.files import write_atomically
from amrjax.storage.config_file import CONFIG, write_config
from amrjax.storage.manifest import (
    ModelInfo,
    find_model,
    fingerprint,
    read_model_info,
    stored_fingerprint,
    write_vocabulary,
)

WEIGHTS = "weights.safetensors"


@dataclass(frozen=True)
class TrainedModel(ModelInfo):
    """A model at one step of its training. `score` is the dev score that selected it, if any."""

    params: Params
    step: int
    score: float | None = None

    @property
    def network(self) -> Network:
        """The network that `params` belong to."""
        return Network.of(self.settings, self.vocabulary)


def save_model(folder: epath.Path, model: TrainedModel) -> None:
    """Writes a model folder.

    Within a run only the weights change, so a reader always finds a complete model.
    """
    folder.mkdir(parents=True, exist_ok=True)
    flat = flatten_dict(jax.device_get(model.params), sep="/")
    metadata = {"step": str(model.step), "vocabulary": fingerprint(model.vocabulary)}
    metadata["score"] = json.dumps(model.score)
    arrays = {name: np.ascontiguousarray(array) for name, array in flat.items()}
    write_atomically(folder / WEIGHTS, safetensors.numpy.save(arrays, metadata))
    write_config(folder, model.settings)
    write_vocabulary(folder, model.vocabulary)


def load_model(path: epath.PathLike) -> TrainedModel:
    """Loads a model folder, or the one inside a work folder."""
    folder = find_model(path)
    info = read_model_info(folder)
    settings, vocabulary = info.settings, info.vocabulary
    weights = str(folder / WEIGHTS)
    try:
        arrays, metadata = _read_weights((folder / WEIGHTS).read_bytes())
    except (OSError, safetensors.SafetensorError) as error:
        raise InputError(weights, None, f"the weights are missing or damaged ({error})") from None
    if metadata.get("vocabulary") != stored_fingerprint(folder):
        raise InputError(weights, None, "these weights were trained with another vocabulary")
    _check_shapes(arrays, Network.of(settings, vocabulary), folder)
    params = jax.device_put(unflatten_dict(arrays, sep="/"))
    score = json.loads(metadata.get("score", "null"))
    return TrainedModel(settings, vocabulary, params, int(metadata["step"]), score)


def _read_weights(content: bytes) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    """Returns the arrays and the metadata of a safetensors file.

    The library gives metadata only for a local file, so that is read from the JSON header.
    """
    arrays, end = safetensors.numpy.load(content), 8 + int.from_bytes(content[:8], "little")
    return arrays, json.loads(content[8:end]).get("__metadata__", {})


def _check_shapes(arrays: Mapping[str, np.ndarray], network: Network, folder: epath.Path) -> None:
    expected = flatten_dict(jax.eval_shape(network.initial_params, jax.random.key(0)), sep="/")
    for name in sorted(expected.keys() | arrays.keys()):
        shapes = [side[name].shape if name in side else "none" for side in (expected, arrays)]
        if shapes[0] != shapes[1]:
            cause = f"it does not fit {WEIGHTS}: for {name} it needs {shapes[0]}, not {shapes[1]}"
            raise InputError(str(folder / CONFIG), None, cause)
