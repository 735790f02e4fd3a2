"""Text from meaning graphs. The names in `__all__` are the whole public Python API."""

import importlib
from typing import TYPE_CHECKING, Any

from amrjax.errors import AmrjaxError, InputError

if TYPE_CHECKING:
    from amrjax.api import Model, load
    from amrjax.config import default_config, preset
    from amrjax.faithfulness.explanation import Explanation

__all__ = ["AmrjaxError", "Explanation", "InputError", "Model", "default_config", "load", "preset"]
__version__ = "0.1.0"

_HOMES = {"Model": "api", "load": "api", "default_config": "config", "preset": "config"}
_HOMES["Explanation"] = "faithfulness.explanation"


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `import amrjax` does not load JAX."""
    if name not in _HOMES:
        raise AttributeError(f"module 'amrjax' has no attribute {name!r}")
    return getattr(importlib.import_module(f"amrjax.{_HOMES[name]}"), name)
