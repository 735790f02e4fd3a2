"""Exports a model as a self-contained folder for sharing."""

import dataclasses
from pathlib import Path

from amrjax.config.settings import Settings
from amrjax.storage.config_file import read_preset, write_preset
from amrjax.storage.manifest import find_model
from amrjax.storage.model_folder import load_model, require_new_folder, save_model

_NO_DATA = "(not exported)"


def export(path: str, output: str) -> None:
    """Copies a model to a new folder, for sharing.

    Any LoRA adapter is merged into the weights, and local file paths are removed from the config.
    """
    folder, model = require_new_folder(output), load_model(path).standalone()
    save_model(folder, dataclasses.replace(model, settings=_without_paths(model.settings)))
    write_preset(folder, read_preset(find_model(path)))


def _without_paths(settings: Settings) -> Settings:
    data, model, encoder = settings.data, settings.model, settings.model.graph_encoder
    train = data.train and _NO_DATA
    is_folder = Path(model.pretrained).is_absolute()
    return dataclasses.replace(
        settings,
        data=dataclasses.replace(data, train=train, dev="", test="", manual_dir=""),
        model=dataclasses.replace(model, pretrained=Path(model.pretrained).name)
        if is_folder
        else model,
        train=dataclasses.replace(settings.train, init_from=""),
        # Only an encoder's keys are needed to run the model, and a dataset's may hold paths.
        extensions={name: keys for name, keys in settings.extensions.items() if name == encoder},
    )
