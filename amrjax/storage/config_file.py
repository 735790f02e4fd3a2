"""`Settings` to and from plain values, and `config.json`."""

import dataclasses
import json
from collections.abc import Mapping
from typing import Any

import pydantic
from etils import epath

from amrjax.errors import AmrjaxError, InputError
from amrjax.files import write_atomically
from amrjax.settings import Settings

CONFIG = "config.json"


def validate(values: Any) -> Settings:
    """Settings from nested values, or an error that names each key at fault."""
    try:
        return pydantic.TypeAdapter(Settings).validate_python(values)
    except pydantic.ValidationError as error:
        faults = [
            str(fault["ctx"]["error"])
            if fault["type"] == "value_error"
            else f"{'.'.join(map(str, fault['loc']))}={fault['input']!r}: {fault['msg']}"
            for fault in error.errors()
        ]
        raise AmrjaxError("bad config: " + "; ".join(faults)) from None


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested values by their dotted keys."""
    flat = {}
    for key, value in values.items():
        if isinstance(value, Mapping):
            flat.update(flatten(value, f"{prefix}{key}."))
        else:
            flat[prefix + key] = value
    return flat


def differences(old: Settings, new: Settings) -> dict[str, str]:
    """For each key that changed, a clause that says how."""
    before, after = (flatten(dataclasses.asdict(settings)) for settings in (old, new))
    changed = (key for key in before if before[key] != after[key])
    return {key: f"{key} was {before[key]!r} and is now {after[key]!r}" for key in changed}


def write_config(folder: epath.Path, settings: Settings) -> None:
    text = json.dumps(dataclasses.asdict(settings), indent=2) + "\n"
    write_atomically(folder / CONFIG, text.encode())


def read_config(folder: epath.Path) -> Settings:
    path = folder / CONFIG
    try:
        return validate(json.loads(path.read_bytes()))
    except OSError as error:
        raise InputError(str(path), None, str(error.strerror)) from None
    except (ValueError, AmrjaxError) as error:
        raise InputError(str(path), getattr(error, "lineno", None), str(error)) from None
