"""Resolves a config and its `--config.KEY=VALUE` flags into validated settings."""

import dataclasses
import difflib
import functools
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from ml_collections import ConfigDict

from amrjax.config.data import AMR_DATASETS, NOT_EXPORTED, PARALLEL_DATASETS, PATH_KEYS
from amrjax.config.effects import refuse_unused, unused_keys
from amrjax.config.extensions import EXTENSIONS, find_extension, keys_in_use
from amrjax.config.model import GRAPH_ENCODERS
from amrjax.config.presets import default_config, preset, starting_values
from amrjax.config.settings import Settings
from amrjax.config.values import differences, flatten, from_values, to_values, typed, unflatten
from amrjax.runtime.errors import AmrjaxError
from amrjax.runtime.files import is_local

Config: TypeAlias = ConfigDict | str | os.PathLike[str]
"""A config object, a preset's name or the path of a config file."""
_MAY_CHANGE_AFTER_TRAINING = ("model.dtype", *PATH_KEYS)


@dataclasses.dataclass(frozen=True)
class GivenConfig:
    """A config as the user gave it.

    Attributes:
        values: The value of each dotted key.
        flagged: The keys that a flag set.
        chosen: The keys that the user set, and so expects to have an effect.
    """

    values: dict[str, Any]
    flagged: frozenset[str] = frozenset()
    chosen: frozenset[str] = frozenset()

    @functools.cached_property
    def settings(self) -> Settings:
        """The validated settings."""
        return from_values(_nested(self.values))

    @property
    def unused(self) -> dict[str, str]:
        """The keys that the user set but that can have no effect, each with the reason."""
        return _unused(self.values, self.chosen)

    def keeping(self, stored: Settings, is_fixed: Callable[[str], bool]) -> "GivenConfig":
        """Returns this config with the stored value of each fixed key that no flag has set."""

        def is_kept(key: str) -> bool:
            return is_fixed(key) and key not in self.flagged

        given = {key: x for key, x in self.values.items() if not is_kept(key)}
        kept = {key: x for key, x in flatten(to_values(stored)).items() if is_kept(key)}
        return GivenConfig(given | kept, self.flagged, self.chosen & (given | kept).keys())

    def overruled_by(self, settings: Settings) -> dict[str, Any]:
        """Returns the values of the settings that differ from this config's, and have an effect."""
        values, changed = flatten(to_values(settings)), differences(self.settings, settings)
        unused = unused_keys(settings, changed.keys() & values.keys())
        return {key: values.get(key, "") for key in changed if key not in unused}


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


def resolve(config: Config, flags: Iterable[str] = ()) -> GivenConfig:
    """Applies `--config.KEY=VALUE` flags to a config, and validates the result."""
    if isinstance(config, str | os.PathLike):
        config = preset(os.fspath(config))
    if not isinstance(config, ConfigDict):
        raise TypeError(f"config is a {type(config).__name__}, not a ConfigDict or a preset's name")
    overrides, start = parse_flags(flags), flatten(default_config().to_dict())
    start |= starting_values(config)
    own = {
        key: value
        for key, value in flatten(config.to_dict()).items()
        if key not in overrides and (key not in start or value != start[key])
    }
    values = _overridden(start, own | overrides)
    if values["data.train"] and "data.repeats" not in own | overrides:
        values["data.repeats"] = ""  # A preset's value names the parts of its own dataset.
    # A flag may take away a part of the model, without making a mistake of that part's keys.
    given = GivenConfig(
        values, frozenset(overrides), frozenset(overrides | _unused(start | own, own))
    )
    if (encoder := given.settings.model.graph_encoder) not in GRAPH_ENCODERS:
        find_extension("encoder", encoder)
    if (dataset := given.settings.data.dataset) not in ("", *AMR_DATASETS, *PARALLEL_DATASETS):
        find_extension("dataset", dataset)
    return given


def for_evaluation(settings: Settings, overrides: Mapping[str, Any]) -> Settings:
    """Overrides a trained model's settings, refusing keys that would change the model itself."""
    for key in overrides:
        if not key.startswith(("search.", "score.")) and key not in _MAY_CHANGE_AFTER_TRAINING:
            others = ", ".join(_MAY_CHANGE_AFTER_TRAINING)
            raise AmrjaxError(f"a trained model can set search.*, score.*, {others}, but not {key}")
    given = GivenConfig(
        _overridden(flatten(to_values(settings)), overrides), chosen=frozenset(overrides)
    )
    refuse_unused(given.unused)
    return given.settings


def _overridden(values: dict[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    for key in overrides:
        if key not in values:
            raise AmrjaxError(f"there is no config key {key}{_suggestion(key, list(values))}")
    values = {**values, **overrides}
    # Paths are made absolute, so that `evaluate` finds them from any folder.
    paths = [key for key in PATH_KEYS if values[key] and values[key] != NOT_EXPORTED]
    if values["train.init_from"] and is_local(str(values["train.init_from"])):
        paths.append("train.init_from")
    if values["model.pretrained"] and Path(str(values["model.pretrained"])).expanduser().is_dir():
        paths.append("model.pretrained")
    return values | {key: str(Path(str(values[key])).expanduser().absolute()) for key in paths}


def _nested(values: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the values by section, without the keys of extensions that are not in use."""
    return (nested := unflatten(values)) | {"extensions": keys_in_use(nested)}


def _unused(values: Mapping[str, Any], keys: Iterable[str]) -> dict[str, str]:
    in_use = flatten(nested := _nested(values))
    of_extensions = (key for key in keys if key not in in_use and not key.endswith(".weight"))
    unused = dict.fromkeys(of_extensions, "the config does not use that extension")
    return unused | unused_keys(typed(nested), keys)


def _suggestion(key: str, known: list[str]) -> str:
    if key.startswith("extensions.") and (name := key.split(".")[1]) not in EXTENSIONS:
        return f", since no extension {name!r} is registered"
    same_field = [name for name in known if name.split(".")[-1] == key.split(".")[-1]]
    close = same_field or difflib.get_close_matches(key, known, n=1)
    return f"; did you mean {close[0]}?" if close else ""
