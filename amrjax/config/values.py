"""Converts `Settings` to and from plain dicts, either nested or flat with dotted keys."""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any

import pydantic

from amrjax.config.checks import check_settings
from amrjax.config.effects import turn_off_unused
from amrjax.config.settings import Settings
from amrjax.runtime.errors import AmrjaxError

_VALIDATOR = pydantic.TypeAdapter(Settings)


def to_values(settings: Settings) -> dict[str, Any]:
    """Returns the settings as the nested values that `config.json` holds."""
    return {key: value for key, value in dataclasses.asdict(settings).items() if value != {}}


def from_values(values: Any) -> Settings:
    """Returns validated `Settings` from a nested dict, with the parts that it cannot have off."""
    check_settings(settings := turn_off_unused(typed(values)))
    return settings


def typed(values: Any) -> Settings:
    """Converts each value to its key's type, or raises an error that names each bad key."""
    try:
        return _VALIDATOR.validate_python(values)
    except pydantic.ValidationError as error:
        causes = [
            str(fault["ctx"]["error"])
            if fault["type"] == "value_error"
            else f"{'.'.join(map(str, fault['loc']))}={fault['input']!r}: {fault['msg']}"
            for fault in error.errors()
        ]
        raise AmrjaxError("bad config: " + "; ".join(causes)) from None


def default_values(section: Any = Settings) -> dict[str, Any]:
    """Returns the default of every built-in key, nested by section."""
    return {
        x.name: default_values(x.type) if dataclasses.is_dataclass(x.type) else x.default
        for x in dataclasses.fields(section)
        if x.name != "extensions"
    }


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Returns nested values under dotted keys, such as `model.width`."""
    flat = {}
    for key, value in values.items():
        if isinstance(value, Mapping):
            flat.update(flatten(value, f"{prefix}{key}."))
        else:
            flat[prefix + key] = value
    return flat


def unflatten(flat: Mapping[str, Any]) -> dict[str, Any]:
    """Nests values that are given under dotted keys."""
    nested: dict[str, Any] = {}
    for key, value in flat.items():
        *sections, name = key.split(".")
        functools.reduce(lambda outer, x: outer.setdefault(x, {}), sections, nested)[name] = value
    return nested


def differences(old: Settings, new: Settings) -> dict[str, str]:
    """Maps each config key that differs to a phrase, such as `seed was 0 and is now 1`."""
    before, after = flatten(to_values(old)), flatten(to_values(new))
    return {
        key: f"{key} was {_shown(before, key)} and is now {_shown(after, key)}"
        for key in before | after
        if before.get(key) != after.get(key)
    }


def _shown(values: Mapping[str, Any], key: str) -> str:
    return repr(values[key]) if key in values else "not in use"
