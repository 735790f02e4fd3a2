"""Loads a built-in preset, or a user's config file, as a `ConfigDict`."""

import inspect
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from amrjax.config.extensions import extension_defaults
from amrjax.config.user_code import allow_imports_beside, errors_located_in, run_file
from amrjax.config.values import default_values, flatten
from amrjax.runtime.errors import AmrjaxError, InputError

_PACKAGE = Path(__file__).parents[1]
# A wheel carries `configs/` inside the package; a checkout has it alongside.
PRESETS = _PACKAGE / "presets" if (_PACKAGE / "presets").is_dir() else _PACKAGE.parent / "configs"
_STARTING_VALUES = "_amrjax_starting_values"


def default_config() -> ConfigDict:
    """Returns a config with every key at its default.

    It is locked: setting a key that does not exist raises `AttributeError`.
    """
    extensions = {"extensions": keys} if (keys := extension_defaults()) else {}
    return ConfigDict(default_values() | extensions).lock()


def preset(name: str) -> ConfigDict:
    """Returns the config of a preset or of a config file.

    Args:
        name: A preset's name, or the path of a `.py` file that defines `get_config()`. With
            `:VARIANT` after it, `get_config("VARIANT")` is called.

    Raises:
        AmrjaxError: If there is no such preset, file or variant, or if the file fails to run.
    """
    stem, variant = split_variant(name)
    path = Path(stem).expanduser() if stem.endswith(".py") else PRESETS / f"{stem}.py"
    if not path.is_file():
        names = ", ".join(sorted(file.stem for file in PRESETS.glob("*.py")))
        raise AmrjaxError(f"{stem}: no such preset or .py file. The presets are {names}")
    arguments = [variant] if variant else []
    if path.parent != PRESETS:
        allow_imports_beside(path)
    if (get_config := run_file(path).get("get_config")) is None:
        raise InputError(str(path), None, "a config file must define get_config()")
    with errors_located_in(path):
        if variant and not inspect.signature(get_config).parameters:
            raise InputError(str(path), None, f"this config has no variants, so no {variant!r}")
        config = get_config(*arguments)
    if not isinstance(config, ConfigDict):
        raise InputError(str(path), None, "get_config() must return a ConfigDict")
    if (built_in := PRESETS / path.name).is_file() and built_in.read_bytes() == path.read_bytes():
        vars(config)[_STARTING_VALUES] = flatten(config.to_dict())  # An attribute would be a key.
    return config


def starting_values(config: ConfigDict) -> dict[str, Any]:
    """Returns the values of the built-in preset that a config was made from, if there is one.

    They tell the user's own changes from the preset's values.
    """
    return vars(config).get(_STARTING_VALUES, {})


def split_variant(name: str) -> tuple[str, str]:
    """Splits `NAME:VARIANT` into its two parts. A colon inside a file's path is left alone."""
    stem, colon, variant = name.rpartition(":")
    return (stem, variant) if colon and not variant.endswith(".py") else (name, "")
