"""The models that come with amrjax. Each is an adapter's model folder, beside this file."""

from pathlib import Path

from amrjax.runtime.errors import InputError

BUILT_IN_PREFIX = "builtin://"
GENERATOR, PARSER = f"{BUILT_IN_PREFIX}generator", f"{BUILT_IN_PREFIX}parser"


def find_built_in(address: str) -> Path:
    """Returns the folder of a built-in model, such as `builtin://generator`."""
    if address not in (GENERATOR, PARSER):
        raise InputError(address, None, f"the built-in models are {GENERATOR} and {PARSER}")
    return Path(__file__).with_name(address.removeprefix(BUILT_IN_PREFIX))
