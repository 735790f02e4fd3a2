"""The models that come with amrjax. Each is an adapter's model folder, beside this file."""

from pathlib import Path

from amrjax.runtime.errors import InputError

BUILT_IN_PREFIX = "builtin://"
GENERATOR = f"{BUILT_IN_PREFIX}generator"


def find_built_in(address: str) -> Path:
    """Returns the folder of a built-in model, such as `builtin://generator`."""
    if address != GENERATOR:
        raise InputError(address, None, f"the built-in model is {GENERATOR}")
    return Path(__file__).with_name(address.removeprefix(BUILT_IN_PREFIX))
