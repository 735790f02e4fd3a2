"""Reads and writes `config.json`, and `preset.json` beside it."""

import json

import pydantic
from etils import epath

from amrjax.config.run_config import PresetValues
from amrjax.config.settings import Settings
from amrjax.config.values import from_values, to_values
from amrjax.runtime.errors import AmrjaxError, InputError
from amrjax.runtime.files import write_atomically

CONFIG, PRESET = "config.json", "preset.json"


def write_config(folder: epath.Path, settings: Settings) -> None:
    """Writes every key of the settings to the folder's `config.json`."""
    text = json.dumps(to_values(settings), indent=2) + "\n"
    write_atomically(folder / CONFIG, text.encode())


def read_config(folder: epath.Path) -> Settings:
    """Reads the folder's `config.json`. Keys that it lacks get their defaults."""
    path = folder / CONFIG
    try:
        return from_values(json.loads(path.read_bytes()))
    except OSError as error:
        raise InputError(str(path), None, str(error.strerror)) from None
    except (ValueError, AmrjaxError) as error:
        raise InputError(str(path), getattr(error, "lineno", None), str(error)) from None


def write_preset(folder: epath.Path, preset: PresetValues | None) -> None:
    """Saves the name and values of the preset that a run starts from, as `preset.json`.

    If `preset` is None, any existing `preset.json` is deleted.
    """
    if preset:
        write_atomically(folder / PRESET, json.dumps(preset._asdict(), indent=2).encode())
    else:
        (folder / PRESET).unlink(missing_ok=True)


def read_preset(folder: epath.Path) -> PresetValues | None:
    """Returns the preset that the folder's run began under, if it was recorded."""
    if not (path := folder / PRESET).exists():
        return None
    try:
        return pydantic.TypeAdapter(PresetValues).validate_json(path.read_bytes())
    except pydantic.ValidationError:
        raise InputError(str(path), None, "the file is damaged; it can be deleted") from None
