"""The encoders, loss terms and datasets that users register from their own code.

An extension's config keys are under `extensions.NAME`. They are its arguments that have defaults.
"""

import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

import pydantic

from amrjax.config.data import AMR_DATASETS, PARALLEL_DATASETS
from amrjax.config.model import GRAPH_ENCODERS
from amrjax.runtime.errors import AmrjaxError

ExtensionKind = Literal["encoder", "loss", "dataset"]
ExtensionKeys = dict[str, bool | int | float | str]

# The losses' names are taken because each is a column of the log.
_TAKEN = {
    *GRAPH_ENCODERS,
    *AMR_DATASETS,
    *PARALLEL_DATASETS,
    "word",
    "node",
    "edge",
    "alignment",
    "dev",
}


class Extension(NamedTuple):
    """A registered class or function, with the defaults of its config keys."""

    kind: ExtensionKind
    implementation: Callable[..., Any]
    defaults: ExtensionKeys


EXTENSIONS: dict[str, Extension] = {}


def registering(kind: ExtensionKind, name: str) -> Callable[[Any], Any]:
    """Returns a decorator that registers a user's encoder, loss term or dataset under a name."""
    if not isinstance(name, str):
        raise TypeError(f'an extension needs a name: write @amrjax.register_{kind}("NAME")')

    def decorate(implementation: Any) -> Any:
        _register(kind, name, implementation)
        return implementation

    return decorate


def _register(kind: ExtensionKind, name: str, implementation: Callable[..., Any]) -> None:
    """Registers a user's encoder, loss term or dataset under a name.

    It replaces an earlier one of the same kind and name, so that a notebook cell can run twice.
    """
    if not re.fullmatch("[a-z][a-z0-9_]*", name):
        raise AmrjaxError(f"{name!r} cannot name an extension: use a-z, 0-9 and _, letter first")
    if name in _TAKEN or (name in EXTENSIONS and EXTENSIONS[name].kind != kind):
        raise AmrjaxError(f"the name {name} is taken: register this {kind} under another")
    arguments = inspect.signature(implementation).parameters.values()
    defaults = {x.name: x.default for x in arguments if type(x.default) in (bool, int, float, str)}
    if kind == "loss":
        if "weight" in defaults:
            raise AmrjaxError(f"the loss {name} gets its weight from the config: drop the argument")
        defaults["weight"] = 0.0
    EXTENSIONS[name] = Extension(kind, implementation, defaults)


def find_extension(kind: ExtensionKind, name: str) -> Callable[..., Any]:
    """Returns a registered class or function, or raises an error that says how to register it."""
    if name in EXTENSIONS and EXTENSIONS[name].kind == kind:
        return EXTENSIONS[name].implementation
    built_in = {"encoder": GRAPH_ENCODERS, "dataset": AMR_DATASETS + PARALLEL_DATASETS}.get(kind)
    choices = f" The built-in ones are {', '.join(built_in)}." if built_in else ""
    raise AmrjaxError(
        f"the {kind} {name!r} is not registered.{choices} If it is your own, first run the code "
        f"that calls amrjax.register_{kind}, or name its file: amrjax --import FILE.py COMMAND"
    )


def extension_defaults() -> dict[str, ExtensionKeys]:
    """Returns the config keys and defaults of each registered encoder, loss term and dataset.

    An extension that has no config keys is left out.
    """
    return {name: dict(x.defaults) for name, x in EXTENSIONS.items() if x.defaults}


def keys_in_use(values: Mapping[str, Any]) -> dict[str, ExtensionKeys]:
    """Returns the settings under `extensions` for only the extensions that a config uses.

    A config uses the encoder and the dataset that it names, and each loss term with a non-zero
    weight. Each value is converted to the type of its default.
    """
    named, used = (values["model"]["graph_encoder"], values["data"]["dataset"]), {}
    for name, given in values.get("extensions", {}).items():
        is_loss = name not in EXTENSIONS or EXTENSIONS[name].kind == "loss"
        keys = {key: _typed(name, key, value) for key, value in given.items()}
        if name in named or (is_loss and keys.get("weight")):
            used[name] = keys
    return used


def _typed(name: str, key: str, value: Any) -> Any:
    if name not in EXTENSIONS or key not in EXTENSIONS[name].defaults:
        return value
    try:
        return pydantic.TypeAdapter(type(EXTENSIONS[name].defaults[key])).validate_python(value)
    except pydantic.ValidationError as error:
        cause = error.errors()[0]["msg"]
        raise AmrjaxError(f"bad config: extensions.{name}.{key}={value!r}: {cause}") from None
