"""Resolves a config and its `--config.KEY=VALUE` flags into validated settings."""

import difflib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from ml_collections import ConfigDict

from amrjax.config.data import AMR_DATASETS, NOT_EXPORTED, PARALLEL_DATASETS, PATH_KEYS
from amrjax.config.extensions import EXTENSIONS, find_extension, keys_in_use
from amrjax.config.model import GRAPH_ENCODERS
from amrjax.config.presets import default_config, preset, preset_behind
from amrjax.config.run_config import RunConfig
from amrjax.config.settings import Settings
from amrjax.config.values import flatten, from_values, to_values, unflatten
from amrjax.runtime.errors import AmrjaxError
from amrjax.runtime.files import is_local

Config: TypeAlias = ConfigDict | str | os.PathLike[str]
"""A config object, a preset's name or the path of a config file."""
_MAY_CHANGE_AFTER_TRAINING = ("model.dtype", *PATH_KEYS)


def parse_flags(flags: Iterable[str]) -> dict[str, Any]:
    """Returns the keys and values of `--config.KEY=VALUE` or `--config.KEY VALUE` flags."""
    words, overrides = iter(flags), {}
    for word in words:
        if not word.startswith("--config."):
            raise AmrjaxError(f"unexpected argument {word}: set a key with --config.KEY=VALUE")
        key, equals, value = word.removeprefix("--config.").partition("=")
        if not equals and (value := next(words, "--")).startswith("--"):
            raise AmrjaxError(f"{word} needs a value, as in {word}=VALUE")
        overrides[key] = value
    return overrides


def resolve(config: Config, flags: Iterable[str] = ()) -> RunConfig:
    """Applies `--config.KEY=VALUE` flags to a config, and validates the result.

    The result also records the preset that the config came from, and which keys the flags set.
    """
    if isinstance(config, str | os.PathLike):
        config = preset(os.fspath(config))
    if not isinstance(config, ConfigDict):
        raise TypeError(f"config is a {type(config).__name__}, not a ConfigDict or a preset's name")
    overrides = parse_flags(flags)
    values, behind = flatten(config.to_dict()) | overrides, preset_behind(config)
    if behind and values["data.train"] and values["data.repeats"] == behind.values["data.repeats"]:
        values["data.repeats"] = ""  # The preset's value names the parts of its own dataset.
    settings = _override(default_config().to_dict(), values)
    if (encoder := settings.model.graph_encoder) not in GRAPH_ENCODERS:
        find_extension("encoder", encoder)
    if (dataset := settings.data.dataset) not in ("", *AMR_DATASETS, *PARALLEL_DATASETS):
        find_extension("dataset", dataset)
    return RunConfig(settings, behind, frozenset(overrides))


def for_evaluation(settings: Settings, overrides: Mapping[str, Any]) -> Settings:
    """Overrides a trained model's settings, refusing keys that would change the model itself."""
    for key in overrides:
        if not key.startswith(("search.", "score.")) and key not in _MAY_CHANGE_AFTER_TRAINING:
            others = ", ".join(_MAY_CHANGE_AFTER_TRAINING)
            raise AmrjaxError(f"a trained model can set search.*, score.*, {others}, but not {key}")
    return _override(to_values(settings), overrides)


def _override(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> Settings:
    flat = flatten(base)
    for key in overrides:
        if key not in flat:
            raise AmrjaxError(f"there is no config key {key}{_suggestion(key, list(flat))}")
    flat |= overrides
    # Paths are made absolute, so that `evaluate` finds them from any folder.
    paths = [key for key in PATH_KEYS if flat[key] and flat[key] != NOT_EXPORTED]
    if flat["train.init_from"] and is_local(str(flat["train.init_from"])):
        paths.append("train.init_from")
    if flat["model.pretrained"] and Path(str(flat["model.pretrained"])).expanduser().is_dir():
        paths.append("model.pretrained")
    flat |= {key: str(Path(str(flat[key])).expanduser().absolute()) for key in paths}
    if flat["data.train"]:
        flat["data.dataset"] = ""
    values = unflatten(flat)
    return from_values(values | {"extensions": keys_in_use(values)})


def _suggestion(key: str, known: list[str]) -> str:
    if key.startswith("extensions.") and (name := key.split(".")[1]) not in EXTENSIONS:
        return f", since no extension {name!r} is registered"
    same_field = [name for name in known if name.split(".")[-1] == key.split(".")[-1]]
    close = same_field or difflib.get_close_matches(key, known, n=1)
    return f"; did you mean {close[0]}?" if close else ""
