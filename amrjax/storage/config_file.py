"""Reads and writes `config.json`."""

import json

from etils import epath

from amrjax.config.settings import Settings
from amrjax.config.values import from_values, to_values
from amrjax.runtime.errors import AmrjaxError, InputError
from amrjax.runtime.files import write_atomically
from amrjax.storage.migrations import upgrade_config

CONFIG = "config.json"


def write_config(folder: epath.Path, settings: Settings) -> None:
    """Writes every key of the settings to the folder's `config.json`."""
    text = json.dumps(to_values(settings), indent=2) + "\n"
    write_atomically(folder / CONFIG, text.encode())


def read_config(folder: epath.Path) -> Settings:
    """Reads the folder's `config.json`."""
    path = folder / CONFIG
    try:
        return from_values(upgrade_config(json.loads(path.read_bytes())))
    except OSError as error:
        raise InputError(str(path), None, str(error.strerror)) from None
    except (ValueError, AmrjaxError) as error:
        raise InputError(str(path), getattr(error, "lineno", None), str(error)) from None
