"""No test runs most benchmarks, so a name that has moved would otherwise go unseen."""

import importlib
from pathlib import Path

import pytest

SCRIPTS = sorted(Path(__file__).parents[2].glob("benchmarks/*.py"))
OTHER_LIBRARIES = ("torch", "transformers", "ctranslate2")


@pytest.mark.parametrize("name", [path.stem for path in SCRIPTS])
def test_a_benchmark_can_be_imported(name):
    try:
        assert importlib.import_module(f"benchmarks.{name}").__doc__
    except ModuleNotFoundError as error:
        if error.name not in OTHER_LIBRARIES:
            raise
        pytest.skip(f"{error.name} is not installed")
