"""Between meaning graphs and text. The names in `__all__` are the whole public Python API."""

import importlib
from typing import TYPE_CHECKING, Any

from amrjax.runtime.errors import AmrjaxError, InputError
from amrjax.runtime.forking import watch_for_forks as _watch_for_forks

if TYPE_CHECKING:
    from amrjax import edits
    from amrjax.api import (
        evaluate,
        generate,
        load,
        parse,
        register_dataset,
        register_encoder,
        register_loss,
        rewrite,
        train,
    )
    from amrjax.config.presets import default_config, preset
    from amrjax.decoding.search import Hypothesis
    from amrjax.faithfulness.explanation import Explanation
    from amrjax.inference.model import Model

__all__ = [
    "AmrjaxError",
    "Explanation",
    "Hypothesis",
    "InputError",
    "Model",
    "default_config",
    "edits",
    "evaluate",
    "generate",
    "load",
    "parse",
    "preset",
    "register_dataset",
    "register_encoder",
    "register_loss",
    "rewrite",
    "train",
]
__version__ = "0.1.0"

_MODULES = {
    "default_config": "config.presets",
    "preset": "config.presets",
    "Hypothesis": "decoding.search",
    "Explanation": "faithfulness.explanation",
    "Model": "inference.model",
}

_watch_for_forks()


def __getattr__(name: str) -> Any:
    """Imports a public name on its first use, so that `import amrjax` does not load JAX."""
    if name not in __all__:
        raise AttributeError(f"module 'amrjax' has no attribute {name!r}")
    if name == "edits":
        return importlib.import_module("amrjax.edits")
    return getattr(importlib.import_module(f"amrjax.{_MODULES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
