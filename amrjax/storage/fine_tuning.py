"""Prepares a new run, which takes its shape and vocabulary from any model that it fine-tunes."""

import logging
from pathlib import Path

from amrjax.config.effects import refuse_unused
from amrjax.config.overrides import GivenConfig
from amrjax.config.settings import Settings
from amrjax.config.values import differences
from amrjax.runtime.errors import InputError
from amrjax.storage.manifest import read_model_info

log = logging.getLogger(__name__)
_NOT_PART_OF_THE_SHAPE = ("dropout", "dtype", "rematerialise")
_UPGRADE = ("compact", "annotated")
_PREPROCESSING = ("features.", "data.graphs", "data.source_language", "data.target_language")


def starting_settings(config: GivenConfig) -> Settings:
    """Returns a new run's settings, or refuses the keys that the user set to no effect.

    With `train.init_from`, the keys that shape the weights are that model's, and a flag that
    contradicts one is refused.
    """
    if not (path := config.settings.train.init_from):
        refuse_unused(config.unused)
        return config.settings
    start = read_model_info(path).settings
    if start.task != config.settings.task:
        raise InputError(path, None, f"it is for {start.task}, not for {config.settings.task}")
    # The same checkpoint may lie in another folder now, and an exported model has only its name.
    backbones = {Path(x.model.pretrained.split("@")[0]).name for x in (start, config.settings)}
    layouts = (start.model.layout, config.settings.model.layout)
    free = _NOT_PART_OF_THE_SHAPE + ("model.pretrained",) * (len(backbones) == 1)
    # T5's subwords suit either target, so a flag may change it, and the symbols are then matched.
    free += ("model.target",) * bool(start.model.pretrained and "model.target" in config.flagged)
    # The annotated layout only adds symbols to the compact one.
    free += ("model.layout",) * ("model.layout" in config.flagged and layouts == _UPGRADE)
    sections = ("model.", f"extensions.{start.model.graph_encoder}.")

    def is_shape(key: str) -> bool:
        return key.startswith(sections) and not key.endswith(free)

    shaped = config.keeping(start, is_shape)
    refuse_unused(shaped.unused)
    changes = differences(start, shaped.settings)
    if clauses := ", ".join(changes[key] for key in changes if is_shape(key)):
        raise InputError(path, None, f"its weights do not fit this model: {clauses}")
    if clauses := ", ".join(changes[key] for key in changes if key.startswith(_PREPROCESSING)):
        log.warning("warning: the vocabulary stays that of %s, though %s", path, clauses)
    return shaped.settings
