"""Says what to install when a feature's optional packages are missing."""

import importlib.util

from amrjax.runtime.errors import AmrjaxError


def require_extra(extra: str, *modules: str) -> None:
    """Raises an error that names an extra, unless all its modules are installed."""
    if missing := [name for name in modules if importlib.util.find_spec(name) is None]:
        remedy = f'in amrjax\'s checkout, run: pip install ".[{extra}]"'
        raise AmrjaxError(f"this needs {', '.join(missing)}, from the extra '{extra}'; {remedy}")
