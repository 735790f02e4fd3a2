"""Prepares fine-tuning: checks that a saved model fits the config, and reuses its vocabulary."""

import logging
from pathlib import Path

from amrjax.config.run_config import RunConfig
from amrjax.config.settings import Settings
from amrjax.config.values import differences
from amrjax.features.vocabulary import Vocabulary
from amrjax.runtime.errors import InputError
from amrjax.storage.config_file import read_preset
from amrjax.storage.manifest import find_model, read_model_info

log = logging.getLogger(__name__)
_MAY_DIFFER = ("dropout", "dtype", "rematerialise")
_PREPROCESSING = ("features.", "data.graphs", "data.source_language", "data.target_language")


def starting_settings(config: RunConfig) -> Settings:
    """Returns a new run's settings.

    When the run fine-tunes a model (`train.init_from`) that was trained under an older version of
    the same preset, the run keeps that model's architecture.
    """
    if not (path := config.settings.train.init_from):
        return config.settings
    start = read_model_info(path).settings
    return config.continuing(start, read_preset(find_model(path)), prefix="model.")


def inherited_vocabulary(settings: Settings) -> Vocabulary | None:
    """Returns the vocabulary of the model to fine-tune (`train.init_from`), or None if unset.

    It raises an error if that model's weights do not fit the architecture in `settings`.
    """
    if not (path := settings.train.init_from):
        return None
    start = read_model_info(path)
    changes = differences(start.settings, settings)
    # The same checkpoint may lie in another folder now, and an exported model has only its name.
    if len({Path(x.model.pretrained).name for x in (start.settings, settings)}) == 1:
        changes.pop("model.pretrained", None)
    architecture = ("model.", f"extensions.{settings.model.graph_encoder}.")
    keys = [x for x in changes if x.startswith(architecture) and not x.endswith(_MAY_DIFFER)]
    if clauses := ", ".join(changes[key] for key in keys):
        raise InputError(path, None, f"its weights do not fit this model: {clauses}")
    if clauses := ", ".join(changes[key] for key in changes if key.startswith(_PREPROCESSING)):
        log.warning("warning: the vocabulary stays that of %s, though %s", path, clauses)
    return start.vocabulary
