"""What a run takes from the model that it starts from."""

import dataclasses
import logging

from amrjax.errors import InputError
from amrjax.features.vocabulary import Vocabulary
from amrjax.settings import SearchSettings, Settings
from amrjax.storage.config_file import differences
from amrjax.storage.manifest import read_featuriser

log = logging.getLogger(__name__)


def without_new_weights(
    settings: Settings, stored: Settings, search: SearchSettings | None = None
) -> Settings:
    """A model that was trained without copying carries on without it, whatever its preset says.

    So does a resumed run with its own `search`, since the presets' is tuned for copying.
    """
    if stored.model.copy or not settings.model.copy:
        return settings
    log.warning("warning: the model was trained without model.copy, so that stays off")
    model = dataclasses.replace(settings.model, copy=False)
    return dataclasses.replace(settings, model=model, search=search or settings.search)


def fitted_to_start(settings: Settings) -> Settings:
    path = settings.train.init_from
    return without_new_weights(settings, read_featuriser(path).settings) if path else settings


def inherited_vocabulary(settings: Settings) -> Vocabulary | None:
    """That of `train.init_from`, whose weights must fit the model of these settings."""
    if not (path := settings.train.init_from):
        return None
    other = read_featuriser(path)
    changes = differences(other.settings, settings).items()
    if changed := [
        told
        for key, told in changes
        if key.startswith("model.") and not key.endswith(("dropout", "dtype", "rematerialise"))
    ]:
        raise InputError(path, None, f"its weights do not fit this model: {', '.join(changed)}")
    reading = ("features.", "data.graphs", "data.source_language", "data.target_language")
    if changed := [told for key, told in changes if key.startswith(reading)]:
        log.warning("warning: the vocabulary stays that of %s, though %s", path, ", ".join(changed))
    return other.vocabulary
