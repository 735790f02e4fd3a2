"""Checks and times the models on this machine's accelerator, and prints a table for the docs.

It needs neither TensorFlow nor a network. Every model has random weights and random graphs,
apart from the built-in models that `--text` asks for, which need their backbone.

Compiling takes far longer than measuring. So each experiment has two parts: a function that
prepares it, and the function that this returns, which measures. Several experiments prepare at
once, which compiles their training steps, and then they measure one at a time.
"""

import argparse
import dataclasses
import functools
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import jax
import numpy as np
from etils import epath

from amrjax.config.search import SearchSettings
from amrjax.decoding.search import search_ids
from amrjax.features.batch import Batch, Lengths
from amrjax.models.network import Params
from amrjax.runtime.devices import runs_in_int8
from amrjax.runtime.mesh import global_batch, make_mesh
from amrjax.runtime.precision import best_dtype
from amrjax.storage.checkpoints import Checkpoints
from amrjax.training.step import Trainer, TrainState
from benchmarks import bulk
from benchmarks.speed import tasks
from benchmarks.speed.tasks import Figures
from benchmarks.speed.work import training_flops
from benchmarks.speed.workload import Workload, make_workload

MODELS = ["backparsing", "dual2seq", "t5_open"]
_TOLERANCE = 1e-3  # Float32 sums in another order differ by far less, and TF32 by more.
_STEPS, _SEARCHED, _EXPERIMENTS_AT_ONCE = 4, 8, 6
_COLUMNS = {
    "model": "{}",
    "loss_error": "{:.0e}",
    "search_error": "{:.0e}",
    "resumes_exactly": "{}",
    "deterministic_cost": "{:+.0%}",
    "tokens_per_batch": "{:,}",
    "step_ms": "{:,.1f}",
    "tokens_per_second": "{:,.0f}",
    "utilisation": "{:.0%}",
    "sentences_per_second": "{:,.1f}",
}


Measurement = Callable[[], Figures]


def results_on(device: Any, work: Workload, params: Params) -> np.ndarray:
    """Returns a batch's loss, and the scores of some best hypotheses, as one device finds them."""
    inputs = sorted(work.features, key=lambda x: len(x["nodes"]))[:_SEARCHED]
    short = SearchSettings(length_ratio=0, length_margin=8)
    beams = search_ids(work.network, jax.device_put(params, device), inputs, short)
    trainer = Trainer(work.network, work.settings, make_mesh([device]))
    return np.array([trainer.measure(params, work.batch(0)).total, *(x[0].score for x in beams)])


def agreement_with_cpu(work: Workload) -> Measurement:
    """Measures how far the device's loss and search scores are from the CPU's."""
    with jax.default_device(jax.devices("cpu")[0]):
        params = jax.device_get(work.network.initial_params(jax.random.key(0)))
    devices = dict.fromkeys([jax.devices("cpu")[0], jax.devices()[0]])
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(functools.partial(results_on, work=work, params=params), devices))
    errors = np.abs(results[-1] / results[0] - 1)
    return lambda: {"loss_error": float(errors[0]), "search_error": float(errors[1:].max())}


class RepeatedStep:
    """The compiled training step for one typical batch, which it trains on again and again."""

    def __init__(self, work: Workload, deterministic: bool = False) -> None:
        train = dataclasses.replace(work.settings.train, deterministic=deterministic)
        self.trainer = Trainer(work.network, dataclasses.replace(work.settings, train=train))
        (step,) = work.typical_steps(1)
        self.lengths = work.lengths(work.plan[step][1])
        self.batch: Batch = global_batch(self.trainer.mesh, work.batch(step))
        self.trainer.compile_step(self.batch)

    def run(self, state: TrainState) -> TrainState:
        """Takes a few steps, and waits for them."""
        for step in range(_STEPS):
            state, _ = self.trainer.update(state, self.batch, step)
        return jax.block_until_ready(state)

    def time(self, state: TrainState) -> tuple[TrainState, float]:
        """Returns the state after some steps, and the seconds that one took."""

        def run() -> None:
            nonlocal state
            state = self.run(state)

        seconds = tasks.time_calls(run, 1)[1][0] / _STEPS
        return state, seconds


def exact_resumption(work: Workload) -> Measurement:
    """Measures whether deterministic training resumes bit for bit, and what it adds to a step."""
    with ThreadPoolExecutor() as pool:
        usual, exact = pool.map(functools.partial(RepeatedStep, work), (False, True))
    start = jax.device_get(usual.trainer.initial_state())

    def measure() -> Figures:
        halfway = exact.run(start)
        with tempfile.TemporaryDirectory() as folder:
            with Checkpoints(epath.Path(folder), 1) as checkpoints:
                arrays = {"params": halfway.params, "optimiser": halfway.optimiser}
                checkpoints.save(_STEPS, arrays, {}, _STEPS)
            with Checkpoints(epath.Path(folder)) as checkpoints:
                layouts = {name: getattr(exact.trainer.layout, name) for name in arrays}
                arrays = {x: checkpoints.restore_arrays(_STEPS, x, layouts[x]) for x in layouts}
        unbroken = exact.run(halfway)
        resumed = exact.run(unbroken._replace(**arrays))
        is_equal = jax.tree.all(jax.tree.map(np.array_equal, resumed, unbroken))
        cost = exact.time(resumed)[1] / usual.time(unbroken)[1] - 1
        return {"resumes_exactly": is_equal, "deterministic_cost": cost}

    return measure


def training_speed(work: Workload, tokens: int, limit: float, profile: Path) -> Measurement:
    """Times the training step on one typical batch, and saves a profile of a few steps."""
    step = RepeatedStep(work.with_batches_of(tokens))
    start = jax.device_get(step.trainer.initial_state())

    def measure() -> Figures:
        state, seconds = step.time(start)
        with jax.profiler.trace(profile):
            step.run(state)
        return {
            "tokens_per_batch": tokens,
            "step_ms": 1_000 * seconds,
            "tokens_per_second": step.lengths[:, 2].sum() / seconds,
            "utilisation": training_flops(work.network, step.lengths) / seconds / limit,
        }

    return measure


def search_speed(work: Workload, count: int) -> Measurement:
    """Times beam search on inputs that share one batch shape, each with 24 subwords of output."""
    inputs = [x for x in work.features if 16 < max(Lengths.of(x)[:2]) <= 32] or work.features
    inputs = (inputs * count)[:count]
    params = work.network.for_steps(
        tasks.endless_params(work), runs_in_int8(work.settings.search.int8)
    )

    def run() -> None:
        search_ids(work.network, params, inputs, work.settings.search, (), lambda *_: 24)

    # Search compiles only when it is measured, because each search sizes its batches as if alone.
    return lambda: {"sentences_per_second": count / tasks.time_calls(run, 1)[1][0]}


def main() -> None:
    """Runs the checks and the timings, and exits with status 1 if a check fails."""
    parser = argparse.ArgumentParser(description=__doc__, epilog="It takes --config.KEY=VALUE too.")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--tokens", nargs="+", type=int, default=[2_048, 16_384], help="per batch")
    parser.add_argument("--sentences", type=int, default=1_024, help="how many to search")
    parser.add_argument("--corpus", help="a PENMAN file, in place of the random graphs")
    parser.add_argument("--profile", type=Path, default=Path("runs/profile"), help="a folder")
    parser.add_argument("--text", type=Path, help="sentences, on which to time the built-in models")
    options, flags = parser.parse_known_args()
    limit, started = tasks.limit(dtype := best_dtype(), 1), time.perf_counter()

    def workload(model: str, size: str, *own: str) -> Workload:
        own_flags = [f"--config.{x}" for x in ("model.adapter_rank=0", *own)]
        return make_workload(model, size, options.corpus, [*flags, *own_flags])

    compiling, table = [], defaultdict[tuple[str, int], Figures](dict)
    with ThreadPoolExecutor(_EXPERIMENTS_AT_ONCE) as pool:
        for model in options.models:
            small, first = workload(model, "small", "model.dtype=float32"), (model, 0)
            large = workload(model, "small" if model == "t5_open" else "paper")
            compiling += [
                (first, pool.submit(agreement_with_cpu, small)),
                (first, pool.submit(exact_resumption, small)),
                (first, pool.submit(search_speed, large, options.sentences)),
            ]
            for number, tokens in enumerate(options.tokens):
                arguments = (large, tokens, limit["rate"], options.profile / f"{model}-{tokens}")
                compiling.append(((model, number), pool.submit(training_speed, *arguments)))
    print(f"Compiling took {time.perf_counter() - started:.0f} s", file=sys.stderr)
    for row_key, compiled in compiling:
        table[row_key] |= {"model": row_key[0]} | compiled.result()()
    rows = list(table.values())

    print(
        f"{limit['device']}, jax {jax.__version__}: {limit['rate'] / 1e9:,.0f} GFLOP/s in {dtype}\n"
    )
    print("|", " | ".join(x.replace("_", " ").capitalize() for x in _COLUMNS), "|")
    print("| --- " * len(_COLUMNS) + "|")
    for row in rows:
        cells = (form.format(row[x]) if x in row else "" for x, form in _COLUMNS.items())
        print("|", " | ".join(cells), "|")
    if options.text:
        print(f"\n{bulk.rates(options.text.read_text('utf-8').splitlines())}")
    for row in (x for x in rows if "loss_error" in x):
        agrees = row["loss_error"] < _TOLERANCE and row["search_error"] < _TOLERANCE
        if not (agrees and row["resumes_exactly"]):
            sys.exit(f"{row['model']} has failed a check")


if __name__ == "__main__":
    main()
