"""Runs a user's Python file, and reports an exception in it as an error with its line."""

import contextlib
import runpy
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from amrjax.runtime.errors import AmrjaxError, InputError

EXTENSION_FILES: list[Path] = []
"""The files that `import_extensions` has run in this process."""


def import_extensions(path: Path) -> None:
    """Runs a file that registers extensions."""
    allow_imports_beside(path)
    run_file(path)
    EXTENSION_FILES.append(path.resolve())


def run_file(path: Path) -> dict[str, Any]:
    """Runs a file as a module that is not `__main__`, and returns its global names."""
    if not path.is_file():
        raise InputError(str(path), None, "no such file")
    with errors_located_in(path):
        return runpy.run_path(str(path))


def allow_imports_beside(path: Path) -> None:
    """Lets a user's file import the modules in its own folder, as `python FILE` does."""
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)


@contextlib.contextmanager
def errors_located_in(path: Path) -> Iterator[None]:
    """Turns any exception into an `InputError` at the last line of this file that ran."""
    try:
        yield
    except AmrjaxError:
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise InputError(str(path), line, cause) from error
