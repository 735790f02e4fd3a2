"""Exports a model as a self-contained folder for sharing."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jax

from amrjax.config.data import AMR_DATASETS, NOT_EXPORTED, PARALLEL_DATASETS, DataSettings
from amrjax.config.overrides import for_evaluation
from amrjax.config.settings import Settings
from amrjax.runtime.errors import AmrjaxError, InputError
from amrjax.storage.model_folder import load_model, require_new_folder, save_model


def export(
    path: str,
    output: str,
    overrides: Mapping[str, Any],
    *,
    keep_adapter: bool = False,
    int8: bool = False,
) -> None:
    """Copies a model to a new folder, for sharing. Local file paths are removed from its config.

    Any LoRA adapter is merged into the weights. With `keep_adapter`, the folder instead holds the
    adapter alone, in float16 or, with `int8`, in 8 bits. `overrides` has new values for keys such
    as `search.alpha`.
    """
    if int8 and not keep_adapter:
        raise AmrjaxError("--int8 rounds an adapter, so it needs --keep-adapter")
    folder, model = require_new_folder(output), load_model(path)
    model = dataclasses.replace(model, settings=for_evaluation(model.settings, overrides))
    if not keep_adapter:
        model = model.standalone()
    elif model.is_adapter:
        halved = jax.tree.map(lambda x: x.astype("float16"), model.trained)
        model = dataclasses.replace(model, trained=halved)
    else:
        raise InputError(path, None, "this model has no adapter to keep")
    save_model(folder, dataclasses.replace(model, settings=_without_paths(model.settings)), int8)


def _without_paths(settings: Settings) -> Settings:
    model = settings.model
    if (pretrained := Path(model.pretrained)).is_absolute():
        model = dataclasses.replace(model, pretrained=pretrained.name)
    # Only an encoder's keys are needed to run the model, and a dataset's may hold paths.
    extensions = {k: v for k, v in settings.extensions.items() if k == model.graph_encoder}
    return dataclasses.replace(
        settings,
        data=_without_own_data(settings.data),
        model=model,
        train=dataclasses.replace(settings.train, init_from=""),
        extensions=extensions,
    )


def _without_own_data(data: DataSettings) -> DataSettings:
    """Marks the user's own splits as missing, so that no others are scored in their place."""
    dataset = data.dataset if data.dataset in (*AMR_DATASETS, *PARALLEL_DATASETS) else ""
    train, dev, test = (
        NOT_EXPORTED if path or not dataset else "" for path in (data.train, data.dev, data.test)
    )
    return dataclasses.replace(
        data, dataset=dataset, train=train, dev=dev, test=test, silver="", manual_dir=""
    )
