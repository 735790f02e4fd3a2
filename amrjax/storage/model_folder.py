"""Saves and loads the model folder, which holds all that a trained model needs."""

import dataclasses
import functools
import json
import os
from collections.abc import Mapping

import jax
import numpy as np
from etils import epath
from flax.traverse_util import flatten_dict, unflatten_dict

from amrjax.backbones.networks import build_network
from amrjax.models.network import Network
from amrjax.runtime.compilation import enable_compilation_cache
from amrjax.runtime.devices import share_accelerator_memory
from amrjax.runtime.errors import InputError
from amrjax.runtime.forking import require_unforked
from amrjax.storage.catalogue import BUILT_IN_PREFIX
from amrjax.storage.config_file import CONFIG, write_config
from amrjax.storage.manifest import (
    WEIGHTS,
    find_model,
    fingerprint,
    read_model_info,
    stored_fingerprint,
    write_vocabulary,
)
from amrjax.storage.trained_model import TrainedModel, frozen_weights
from amrjax.storage.weights_file import in_eight_bits, read_weights, write_weights


def require_new_folder(output: str) -> epath.Path:
    """Returns the path for a new model folder, or raises an error if something is there."""
    folder = epath.Path(output).expanduser()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(output, None, "something is here already; give a new folder")
    return folder


def save_model(folder: epath.Path, model: TrainedModel, int8: bool = False) -> None:
    """Writes a model folder. With `int8`, its matrices are rounded to 8 bits.

    Each file is replaced atomically, and only the weights change between the saves of one run. So
    another process that reads the folder always finds a complete model.
    """
    folder.mkdir(parents=True, exist_ok=True)
    flat = flatten_dict(jax.device_get(model.trained), sep="/")
    metadata = {"step": str(model.step), "vocabulary": fingerprint(model.vocabulary)}
    metadata["score"] = json.dumps(model.dev_score)
    write_weights(folder / WEIGHTS, in_eight_bits(flat) if int8 else flat, metadata)
    write_config(folder, model.settings)
    write_vocabulary(folder, model.vocabulary)


def load_model(path: epath.PathLike) -> TrainedModel:
    """Loads a model folder, or the one inside a work folder. A built-in model is loaded once."""
    require_unforked()
    share_accelerator_memory()
    enable_compilation_cache()
    is_built_in = os.fspath(path).startswith(BUILT_IN_PREFIX)
    return (_read_built_in_model if is_built_in else _read_model)(find_model(path))


def _read_model(folder: epath.Path, check_shapes: bool = True) -> TrainedModel:
    info = read_model_info(folder)
    settings, vocabulary = info.settings, info.vocabulary
    weights = str(folder / WEIGHTS)
    arrays, metadata = read_weights(folder / WEIGHTS)
    if metadata.get("vocabulary") != stored_fingerprint(folder):
        raise InputError(weights, None, "these weights were trained with another vocabulary")
    frozen = frozen_weights(info) if check_shapes else None
    if frozen is not None:
        network = build_network(settings, vocabulary)
        _check_shapes(flatten_dict(frozen, sep="/") | arrays, network, folder)
    arrays = {name: x.astype(np.float32, copy=False) for name, x in arrays.items()}
    trained = jax.device_put(unflatten_dict(arrays, sep="/"))
    score = json.loads(metadata.get("score", "null"))
    model = TrainedModel(settings, vocabulary, trained, int(metadata["step"]), score)
    if frozen:  # They are merged now, so that they are neither read twice nor kept twice.
        vars(model)["params"] = dataclasses.replace(model, frozen=frozen).params
    return model


@functools.cache
def _read_built_in_model(folder: epath.Path) -> TrainedModel:
    # The check traces the network, which takes a second, and nobody edits this folder's config.
    model = _read_model(folder, check_shapes=False)
    model.params_for_search(model.settings.search)  # A missing backbone is reported now.
    return model


def _check_shapes(arrays: Mapping[str, np.ndarray], network: Network, folder: epath.Path) -> None:
    expected = flatten_dict(jax.eval_shape(network.initial_params, jax.random.key(0)), sep="/")
    for name in sorted(expected.keys() | arrays.keys()):
        shapes = [side[name].shape if name in side else "none" for side in (expected, arrays)]
        if shapes[0] != shapes[1]:
            cause = f"it does not fit {WEIGHTS}: for {name} it needs {shapes[0]}, not {shapes[1]}"
            raise InputError(str(folder / CONFIG), None, cause)
