import contextlib
import gc
import io
import logging
import os
import shutil
import sys
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import jax
import pytest
from playwright.sync_api import sync_playwright

from amrjax.__main__ import GARBAGE_THRESHOLD
from amrjax.cli.main import main
from amrjax.storage import manifest
from amrjax.storage.catalogue import GENERATOR, PARSER, SMALL_GENERATOR, SMALL_PARSER, find_built_in
from amrjax.training.optimiser import Schedule
from amrjax.training.step import Trainer
from tests.jobs import Jobs
from tests.released import runs

# Tiny models spend their time compiling, not running.
# XLA aborts on a flag that it does not know, so the second is kept to the pinned release.
_OLD_EMITTERS = " --xla_cpu_use_fusion_emitters=false" * version("jaxlib").startswith("0.10.")
_NO_TILING = " --xla_backend_extra_options=xla_cpu_disable_tiled_emitter=true"
os.environ.setdefault("XLA_FLAGS", f"--xla_backend_optimization_level=0{_OLD_EMITTERS}{_NO_TILING}")
# TensorFlow then skips importing Keras, which nothing here uses, in every training process.
os.environ.setdefault("TF_USE_LEGACY_KERAS", "1")
gc.set_threshold(GARBAGE_THRESHOLD)

SHARED = Path(__file__).parents[2] / "shared"
SLOWEST_FILES = "cluster readme runs train step open_amr survival learning checkpoints".split()


def pytest_addoption(parser):
    parser.addoption("--large-models", action="store_true", help="use them in every test")


def pytest_collection_modifyitems(items):
    """The slowest files go first, so that the workers end together."""
    places = {f"test_{name}.py": n for n, name in enumerate(SLOWEST_FILES)}
    items.sort(key=lambda item: places.get(item.path.name, len(places)))


@pytest.fixture(scope="session", autouse=True)
def _one_cache_for_all_processes(tmp_path_factory, worker_id):
    """A program or a dataset that one test has made serves the others, whichever process ran it."""
    own = tmp_path_factory.getbasetemp()
    cache = (own if worker_id == "master" else own.parent) / "cache"
    os.environ["AMRJAX_CACHE"] = str(cache)
    os.environ["JAX_COMPILATION_CACHE_DIR"] = str(cache / "compiled")
    os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"
    jax.config.update("jax_compilation_cache_dir", str(cache / "compiled"))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)


@pytest.fixture(scope="session", autouse=True)
def _runs_of_one_model_share_their_trainer():
    """A trainer has no state, and tracing its functions again takes longer than a tiny run."""
    trainers = {}

    def trainer(network, settings, frozen):
        if settings.extensions:  # A test may register other code under the same name.
            return Trainer(network, settings, frozen=frozen)
        s, optimiser = settings.train, replace(settings.optimiser, learning_rate=1, warmup_steps=0)
        how = s.accumulation, s.shard_weights, s.deterministic
        key = network, settings.model, settings.loss, optimiser, settings.seed, how
        trainers[key] = trainers.pop(key, None) or Trainer(network, settings, frozen=frozen)
        trainers[key].schedule = Schedule.of(settings)
        if len(trainers) > 3:  # Each compiled program takes hundreds of memory mappings.
            del trainers[next(iter(trainers))]
        return trainers[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("amrjax.training.start.Trainer", trainer)
        yield


@pytest.fixture(autouse=True)
def _small_models_stand_in_for_the_large(request, monkeypatch):
    """They take a quarter of the time. A test that is marked `large_models` gets the real ones."""
    if request.config.option.large_models or request.node.get_closest_marker("large_models"):
        return
    small = {GENERATOR: SMALL_GENERATOR, PARSER: SMALL_PARSER}
    monkeypatch.setattr(manifest, "find_built_in", lambda x: find_built_in(small.get(x, x)))


@pytest.fixture(autouse=True)
def _logs_reach_caplog():
    log = logging.getLogger("amrjax")
    log.handlers, log.propagate = [], True
    log.setLevel(logging.INFO)


@pytest.fixture(scope="session")
def shared():
    """Corpora and awkward inputs that may not be redistributed, in a folder beside the checkout."""
    if not (SHARED / "inputs").is_dir():
        pytest.skip("there is no ../shared")
    return SHARED


@pytest.fixture(scope="module")
def browser():
    found = (shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome"))
    if not (path := next(filter(None, found), None)):
        pytest.skip("there is no chromium on the PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=quiet)


class Result(NamedTuple):
    failed: bool
    out: str
    err: str


@pytest.fixture
def run(capsys, monkeypatch):
    """Runs a command in this process. A traceback fails the test."""

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        code = stop.value.code
        return Result(bool(code), out, err + (code if isinstance(code, str) else ""))

    return run


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    with contextlib.closing(Jobs(tmp_path_factory.mktemp("jobs"))) as jobs:
        yield jobs


@pytest.fixture(scope="session")
def generator(tmp_path_factory):
    """The work folder of a stored back-parsing model that knows `corpus.GRAPHS` by heart."""
    return runs.install("format2/backparsing_small", tmp_path_factory.mktemp("generator"))


@pytest.fixture(scope="session")
def translator(tmp_path_factory):
    """The work folder of a stored Dual2seq that knows `corpus.GERMAN` by heart."""
    return runs.install("format2/dual2seq_small", tmp_path_factory.mktemp("translator"))


@pytest.fixture(scope="session")
def stored_parser(tmp_path_factory):
    """The work folder of a stored adapter that parses `corpus.ENGLISH` by heart."""
    return runs.install("format3/t5_parser", tmp_path_factory.mktemp("parser"))


@pytest.fixture(scope="session")
def finished_run(tmp_path_factory):
    """The generator's run after its last few steps, with checkpoints 1980 and 2000."""
    work = runs.install("format2/backparsing_small", tmp_path_factory.mktemp("finished"))
    sections = "data features model loss batch optimiser train search score".split()
    flags = runs.stored_flags(work, *sections)
    with pytest.raises(SystemExit) as stop:
        main(["train", "--config=backparsing_small", "--workdir", str(work), *flags])
    assert not stop.value.code
    return work
