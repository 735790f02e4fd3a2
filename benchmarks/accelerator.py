"""Checks and times the models on this machine's accelerator, and prints a table for the docs.

It needs neither TensorFlow nor a network. Every model has random weights, and random graphs.
"""

import argparse
import dataclasses
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import jax
import numpy as np
from etils import epath

from amrjax.config.search import SearchSettings
from amrjax.decoding.search import search_ids
from amrjax.features.batch import Lengths
from amrjax.runtime.mesh import make_mesh
from amrjax.runtime.precision import best_dtype
from amrjax.storage.checkpoints import Checkpoints
from amrjax.training.step import Trainer
from benchmarks.speed import tasks
from benchmarks.speed.work import training_flops
from benchmarks.speed.workload import Workload, make_workload

MODELS = ["backparsing", "dual2seq", "t5_open"]
_TOLERANCE = 1e-3  # Float32 sums in another order differ by far less, and TF32 by more.
_STEPS, _SEARCHED = 4, 8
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


def agreement_with_cpu(work: Workload) -> dict[str, float]:
    """Returns how far a batch's loss and some best hypotheses' scores are from those on the CPU."""
    params, results = jax.device_get(work.network.initial_params(jax.random.key(0))), []
    inputs = sorted(work.features, key=lambda x: len(x["nodes"]))[:_SEARCHED]
    short = SearchSettings(length_ratio=0, length_margin=8)
    for device in dict.fromkeys([jax.devices("cpu")[0], jax.devices()[0]]):
        placed = jax.device_put(params, device)
        trainer = Trainer(work.network, work.settings, make_mesh([device]))
        beams = search_ids(work.network, placed, inputs, short)
        results.append([trainer.measure(params, work.batch(0)).total, *(x[0].score for x in beams)])
    errors = np.abs(np.array(results[-1]) / np.array(results[0]) - 1)
    return {"loss_error": float(errors[0]), "search_error": float(errors[1:].max())}


def exact_resumption(work: Workload) -> dict[str, Any]:
    """Returns whether deterministic training resumes bit for bit, and what it adds to a step."""
    batch, seconds = work.batch(0), []

    def trained(trainer: Trainer, state: Any, steps: range) -> Any:
        for step in steps:
            state, _ = trainer.update(state, batch, step)
        return jax.block_until_ready(state)

    for deterministic in (False, True):
        train = dataclasses.replace(work.settings.train, deterministic=deterministic)
        trainer = Trainer(work.network, dataclasses.replace(work.settings, train=train))
        halfway = trained(trainer, trainer.initial_state(), range(_STEPS))
        with tempfile.TemporaryDirectory() as folder:
            with Checkpoints(epath.Path(folder), 1) as checkpoints:
                arrays = {"params": halfway.params, "optimiser": halfway.optimiser}
                checkpoints.save(_STEPS, arrays, {}, _STEPS)
            with Checkpoints(epath.Path(folder)) as checkpoints:
                layouts = {name: getattr(trainer.layout, name) for name in arrays}
                arrays = {x: checkpoints.restore_arrays(_STEPS, x, layouts[x]) for x in layouts}
        started = time.perf_counter()
        unbroken = trained(trainer, halfway, range(_STEPS, 2 * _STEPS))
        seconds.append(time.perf_counter() - started)
    restored = unbroken._replace(**arrays)
    resumed = trained(trainer, restored, range(_STEPS, 2 * _STEPS))
    is_equal = jax.tree.all(jax.tree.map(np.array_equal, resumed, unbroken))
    return {"resumes_exactly": is_equal, "deterministic_cost": seconds[1] / seconds[0] - 1}


def training_speed(work: Workload, limit: float, profile: Path) -> dict[str, float]:
    """Times the training step on one typical batch, and saves a profile of a few steps."""
    trainer, (step,) = Trainer(work.network, work.settings), work.typical_steps(1)
    batch, state = jax.device_put(work.batch(step)), trainer.initial_state()

    def run() -> None:
        nonlocal state
        for number in range(_STEPS):
            state, _ = trainer.update(state, batch, number)
        jax.block_until_ready(state)

    seconds = tasks.time_calls(run, 1)[1][0] / _STEPS
    with jax.profiler.trace(profile):
        run()
    lengths = work.lengths(work.plan[step][1])
    return {
        "tokens_per_batch": work.settings.batch.tokens,
        "step_ms": 1_000 * seconds,
        "tokens_per_second": lengths[:, 2].sum() / seconds,
        "utilisation": training_flops(work.network, lengths) / seconds / limit,
    }


def search_speed(work: Workload, count: int) -> dict[str, float]:
    """Times beam search on inputs that share one batch shape, each with 24 subwords of output."""
    inputs = [x for x in work.features if 16 < max(Lengths.of(x)[:2]) <= 32] or work.features
    inputs, params = (inputs * count)[:count], tasks.endless_params(work)

    def run() -> None:
        search_ids(work.network, params, inputs, work.settings.search, (), lambda *_: 24)

    return {"sentences_per_second": count / tasks.time_calls(run, 1)[1][0]}


def main() -> None:
    """Runs the checks and the timings, and exits with status 1 if a check fails."""
    parser = argparse.ArgumentParser(description=__doc__, epilog="It takes --config.KEY=VALUE too.")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--tokens", nargs="+", type=int, default=[2_048, 16_384], help="per batch")
    parser.add_argument("--sentences", type=int, default=1_024, help="how many to search")
    parser.add_argument("--corpus", help="a PENMAN file, in place of the random graphs")
    parser.add_argument("--profile", type=Path, default=Path("runs/profile"), help="a folder")
    options, flags = parser.parse_known_args()
    limit, rows = tasks.limit(dtype := best_dtype(), 1), []

    def workload(model: str, size: str, *own: str) -> Workload:
        own_flags = [f"--config.{x}" for x in ("model.adapter_rank=0", *own)]
        return make_workload(model, size, options.corpus, [*flags, *own_flags])

    for model in options.models:
        small = workload(model, "small", "model.dtype=float32")
        row = {"model": model} | agreement_with_cpu(small) | exact_resumption(small)
        large = workload(model, "small" if model == "t5_open" else "paper")
        row |= search_speed(large, options.sentences)
        for tokens in options.tokens:
            profile = options.profile / f"{model}-{tokens}"
            rows.append(row | training_speed(large.with_batches_of(tokens), limit["rate"], profile))
            row = {"model": model}
        print(f"{model} is done", file=sys.stderr)

    print(
        f"{limit['device']}, jax {jax.__version__}: {limit['rate'] / 1e9:,.0f} GFLOP/s in {dtype}\n"
    )
    print("|", " | ".join(x.replace("_", " ").capitalize() for x in _COLUMNS), "|")
    print("| --- " * len(_COLUMNS) + "|")
    for row in rows:
        cells = (form.format(row[x]) if x in row else "" for x, form in _COLUMNS.items())
        print("|", " | ".join(cells), "|")
    for row in (x for x in rows if "loss_error" in x):
        agrees = row["loss_error"] < _TOLERANCE and row["search_error"] < _TOLERANCE
        if not (agrees and row["resumes_exactly"]):
            sys.exit(f"{row['model']} has failed a check")


if __name__ == "__main__":
    main()
