"""The folder that holds a trained model and needs nothing else. `docs/commands.md` describes it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

import jax
import numpy as np
import safetensors.numpy
from etils import epath
from flax.traverse_util import flatten_dict, unflatten_dict

from amrjax.errors import InputError
from amrjax.features.featuriser import Featuriser
from amrjax.features.vocabulary import Vocabulary
from amrjax.files import write_atomically
from amrjax.models.network import Network, Params
from amrjax.settings import Settings
from amrjax.storage.config_file import CONFIG, read_config, write_config
from amrjax.storage.manifest import (
    find_model,
    fingerprint,
    read_vocabulary,
    stored_fingerprint,
    write_vocabulary,
)

WEIGHTS = "weights.safetensors"


@dataclass(frozen=True)
class Trained:
    """A model at some step of its training, with the dev score that it was chosen by, if any."""

    settings: Settings
    vocabulary: Vocabulary
    params: Params
    step: int
    score: float | None = None

    @property
    def network(self) -> Network:
        return Network.of(self.settings.model, self.vocabulary)

    @property
    def featuriser(self) -> Featuriser:
        return Featuriser(self.settings, self.vocabulary)


def save_model(folder: epath.Path, model: Trained) -> None:
    """Within a run only the weights change, so a reader always finds a whole model."""
    folder.mkdir(parents=True, exist_ok=True)
    flat = flatten_dict(jax.device_get(model.params), sep="/")
    metadata = {"step": str(model.step), "vocabulary": fingerprint(model.vocabulary)}
    metadata["score"] = json.dumps(model.score)
    arrays = {name: np.ascontiguousarray(array) for name, array in flat.items()}
    write_atomically(folder / WEIGHTS, safetensors.numpy.save(arrays, metadata))
    write_config(folder, model.settings)
    write_vocabulary(folder, model.vocabulary)


def load_model(path: epath.PathLike) -> Trained:
    """From a model folder, or from the work folder around it."""
    folder = find_model(path)
    vocabulary, settings = read_vocabulary(folder), read_config(folder)
    weights = str(folder / WEIGHTS)
    try:
        arrays, metadata = _read_weights((folder / WEIGHTS).read_bytes())
    except (OSError, safetensors.SafetensorError) as error:
        raise InputError(weights, None, f"the weights are missing or damaged ({error})") from None
    if metadata.get("vocabulary") != stored_fingerprint(folder):
        raise InputError(weights, None, "these weights were trained with another vocabulary")
    _check_shapes(arrays, Network.of(settings.model, vocabulary), folder)
    params = jax.device_put(unflatten_dict(arrays, sep="/"))
    score = json.loads(metadata.get("score", "null"))
    return Trained(settings, vocabulary, params, int(metadata["step"]), score)


def _read_weights(content: bytes) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    """safetensors gives the metadata of local files alone. It is in a header of JSON."""
    arrays, end = safetensors.numpy.load(content), 8 + int.from_bytes(content[:8], "little")
    return arrays, json.loads(content[8:end]).get("__metadata__", {})


def _check_shapes(arrays: Mapping[str, np.ndarray], network: Network, folder: epath.Path) -> None:
    needed = flatten_dict(jax.eval_shape(network.initial_params, jax.random.key(0)), sep="/")
    for name in sorted(needed.keys() | arrays.keys()):
        shapes = [side[name].shape if name in side else "none" for side in (needed, arrays)]
        if shapes[0] != shapes[1]:
            cause = f"it does not fit {WEIGHTS}: for {name} it needs {shapes[0]}, not {shapes[1]}"
            raise InputError(str(folder / CONFIG), None, cause)
