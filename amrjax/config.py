"""Finds a config, applies the command line's overrides, and checks it into `Settings`."""

import dataclasses
import difflib
import inspect
import runpy
import traceback
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from amrjax.errors import AmrjaxError, InputError
from amrjax.files import is_local
from amrjax.settings import Settings
from amrjax.storage.config_file import flatten, validate

_PACKAGE = Path(__file__).parent
# A wheel carries `configs/` inside the package; a checkout has it alongside.
PRESETS = _PACKAGE / "presets" if (_PACKAGE / "presets").is_dir() else _PACKAGE.parent / "configs"
_PATH_KEYS = ("train", "dev", "test", "manual_dir")


def default_config() -> ConfigDict:
    """Every key at its default. It is locked: setting a key that does not exist is an error."""
    return ConfigDict(_defaults(Settings)).lock()


def preset(name: str) -> ConfigDict:
    """The config of a preset or a file. `NAME:VARIANT` calls its `get_config("VARIANT")`."""
    stem, variant = split_variant(name)
    path = Path(stem).expanduser() if stem.endswith(".py") else PRESETS / f"{stem}.py"
    if not path.is_file():
        names = ", ".join(sorted(file.stem for file in PRESETS.glob("*.py")))
        raise AmrjaxError(f"{stem}: no such preset or .py file. The presets are {names}")
    arguments = [variant] if variant else []
    try:
        get_config = runpy.run_path(str(path)).get("get_config")
        if get_config is None:
            raise InputError(str(path), None, "a config file must define get_config()")
        if variant and not inspect.signature(get_config).parameters:
            raise InputError(str(path), None, f"this config has no variants, so no {variant!r}")
        config = get_config(*arguments)
    except AmrjaxError:
        raise
    except Exception as error:  # A config is the user's program: its faults are input errors.
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        raise InputError(str(path), line, " ".join(str(error).split())) from error
    if not isinstance(config, ConfigDict):
        raise InputError(str(path), None, "get_config() must return a ConfigDict")
    return config


def split_variant(name: str) -> tuple[str, str]:
    """The two parts of `NAME:VARIANT`. A colon in a file's path does not count."""
    stem, colon, variant = name.rpartition(":")
    return (stem, variant) if colon and not variant.endswith(".py") else (name, "")


def resolve(name: str, flags: Iterable[str] = ()) -> Settings:
    """The checked settings of a preset or file, after `--config.KEY=VALUE` flags."""
    changes = [*flatten(preset(name).to_dict()).items(), *_overrides(flags)]
    return _changed(_defaults(Settings), changes)


def for_evaluation(settings: Settings, flags: Iterable[str]) -> Settings:
    """A trained model's settings, after flags that leave the model as it is."""
    changes = list(_overrides(flags))
    for key, _ in changes:
        if (
            not key.startswith(("search.", "score."))
            and key.removeprefix("data.") not in _PATH_KEYS
        ):
            paths = ", ".join(f"data.{name}" for name in _PATH_KEYS)
            raise AmrjaxError(f"evaluation can set search.*, score.*, {paths}, but not {key}")
    return _changed(dataclasses.asdict(settings), changes)


def _changed(values: dict[str, Any], changes: Iterable[tuple[str, Any]]) -> Settings:
    known = list(flatten(values))
    for key, value in changes:
        if key not in known:
            raise AmrjaxError(f"there is no config key {key}{_suggestion(key, known)}")
        section, _, field = key.rpartition(".")
        (values[section] if section else values)[field] = value
    data = values["data"]
    for key in _PATH_KEYS:
        if data[key]:  # So that `evaluate` finds the data from any folder.
            data[key] = str(Path(str(data[key])).expanduser().absolute())
    if (start := str(values["train"]["init_from"])) and is_local(start):
        values["train"]["init_from"] = str(Path(start).expanduser().absolute())
    if (name := str(values["model"]["pretrained"])) and Path(name).expanduser().is_dir():
        values["model"]["pretrained"] = str(Path(name).expanduser().absolute())
    if data["train"]:
        data["dataset"] = ""
    return validate(values)


def _defaults(section: Any) -> dict[str, Any]:
    return {
        field.name: _defaults(field.type) if dataclasses.is_dataclass(field.type) else field.default
        for field in dataclasses.fields(section)
    }


def _overrides(flags: Iterable[str]) -> Iterator[tuple[str, str]]:
    words = iter(flags)
    for word in words:
        if not word.startswith("--config."):
            raise AmrjaxError(f"unexpected argument {word}: set a key with --config.KEY=VALUE")
        key, equals, value = word.removeprefix("--config.").partition("=")
        if not equals and (value := next(words, "--")).startswith("--"):
            raise AmrjaxError(f"{word} needs a value, as in {word}=VALUE")
        yield key, value


def _suggestion(key: str, known: list[str]) -> str:
    same_field = [name for name in known if name.split(".")[-1] == key.split(".")[-1]]
    close = same_field or difflib.get_close_matches(key, known, n=1)
    return f"; did you mean {close[0]}?" if close else ""
