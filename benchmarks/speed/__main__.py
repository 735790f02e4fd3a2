"""Runs the measurements one after another, prints their table, and writes their JSON."""

import argparse
import importlib.util
import itertools
import json
import multiprocessing
import os
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from amrjax.runtime.allocator import FOR_TRAINING
from benchmarks.speed import tasks
from benchmarks.speed.tasks import Figures
from benchmarks.speed.workload import PRESETS, make_workload

MODELS, SIZES, TASKS = (
    ["backparsing", "graph_transformer", "dual2seq", "t5", "t5_backparsing", "t5_adapter"],
    ["paper", "small"],
    ["train", "search"],
)
COLUMNS = {
    "model": "{}",
    "size": "{}",
    "task": "{}",
    "dtype": "{}",
    "rate": "{:,.1f}",
    "spread": "{:.0%}",
    "baseline_rate": "{:,.1f}",
    "baseline_spread": "{:.0%}",
    "ratio": "{:.2f}",
    "ctranslate2_rate": "{:,.1f}",
    "ctranslate2_ratio": "{:.2f}",
    "ctranslate2_int8_rate": "{:,.1f}",
    "ctranslate2_int8_ratio": "{:.2f}",
    "utilisation": "{:.0%}",
    "padding": "{:.0%}",
    "peak_bytes": "{:.2e}",
    "baseline_peak_bytes": "{:.2e}",
    "compile_seconds": "{:.0f}",
    "latency_seconds": "{:.3f}",
    "baseline_latency_seconds": "{:.3f}",
}


def in_subprocess(function: Callable[..., Figures], *arguments: Any) -> Figures:
    """Calls a function in a fresh process, and returns its result."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def measure(
    row: Figures, with_baseline: bool, options: argparse.Namespace, flags: list[str]
) -> Figures:
    """Returns a row of the table: amrjax's figures, and those of any baselines."""
    flags = [*flags, f"--config.model.dtype={row['dtype']}"]
    work = make_workload(row["model"], row["size"], options.corpus, flags)
    figures = in_subprocess(getattr(tasks, row["task"]), work, options.repeats)
    if with_baseline and row["model"] in ("backparsing", "dual2seq", "t5", "t5_adapter"):
        theirs = in_subprocess(getattr(tasks, f"{row['task']}_baseline"), work, options.repeats)
        figures |= {f"baseline_{name}": value for name, value in theirs.items()}
        figures["ratio"] = figures["rate"] / theirs["rate"]
    if with_baseline and (row["model"], row["task"]) == ("t5", "search"):
        for peer, int8 in [("ctranslate2", False), ("ctranslate2_int8", True)]:
            theirs = in_subprocess(tasks.search_ctranslate2, work, options.repeats, int8)
            figures |= {f"{peer}_{name}": value for name, value in theirs.items()}
            figures[f"{peer}_ratio"] = figures["rate"] / theirs["rate"]
    return row | {"baseline_rate": None} | figures


def main() -> None:
    """Measures every combination of dtype, size, task and model that was asked for."""
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="It also takes --config.KEY=VALUE."
    )
    parser.add_argument("--out", type=Path, help="the JSON file to write")
    parser.add_argument("--corpus", help="a PENMAN file; by default, seeded random graphs")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-baseline", action="store_true")
    parser.add_argument(
        "--dtypes",
        nargs="+",
        choices=["float32", "bfloat16"],
        help="by default, bfloat16 too if it is the faster",
    )
    for name, choices in [("models", MODELS), ("sizes", SIZES), ("tasks", TASKS)]:
        parser.add_argument(f"--{name}", nargs="+", choices=choices, default=choices)
    options, flags = parser.parse_known_args()
    with_baseline = not options.no_baseline
    for peer in [
        "torch",
        *["transformers", "ctranslate2"] * ("t5" in options.models),
        *["transformers", "peft"] * ("t5_adapter" in options.models),
    ] * with_baseline:
        if not importlib.util.find_spec(peer):
            parser.error(f"the baseline needs {peer}: install it, or give --no-baseline")
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # PyTorch shares the GPU.
    os.environ.update(FOR_TRAINING | os.environ)  # As training does. The baseline gets them too.

    limits = {x: in_subprocess(tasks.limit, x, options.repeats) for x in ("float32", "bfloat16")}
    native = limits["bfloat16"]["rate"] > 1.2 * limits["float32"]["rate"]
    dtypes, rows = options.dtypes or ["float32", *["bfloat16"] * native], []
    for dtype in dtypes if with_baseline else ():  # The faster library sets the limit.
        theirs = in_subprocess(tasks.limit_baseline, dtype, options.repeats)["rate"]
        ours = limits[dtype]["rate"]
        limits[dtype] |= {"rate": max(ours, theirs), "jax_rate": ours, "baseline_rate": theirs}
    for dtype, size, task, model in itertools.product(
        dtypes, options.sizes, options.tasks, options.models
    ):
        if (model, task) == ("graph_transformer", "search"):
            continue  # It is here to show what back-parsing adds to a training step.
        if (model, task) == ("t5_adapter", "search"):
            continue  # A loaded adapter is merged into T5, so this would repeat T5's row.
        if (model, size) not in PRESETS:
            continue
        row = measure(
            {"model": model, "size": size, "task": task, "dtype": dtype},
            with_baseline,
            options,
            flags,
        )
        if task == "train":
            row["utilisation"] = row["flops"] / limits[dtype]["rate"]
        rows.append(row)
        print(f"{model} {size} {task} {dtype}: {row['rate']:,.1f} a second", file=sys.stderr)
        if options.out:
            report = {"corpus": options.corpus, "limits": limits, "rows": rows}
            options.out.write_text(json.dumps(report, indent=2) + "\n")
    show(limits, rows)


def show(limits: dict[str, Figures], rows: list[Figures]) -> None:
    """Prints the device's peak rates, the table, and what back-parsing adds to a step."""
    table = Table(*(name.replace("_", "\n") for name in COLUMNS), box=box.SIMPLE_HEAD, padding=0)
    for row in rows:
        table.add_row(
            *("" if row.get(k) is None else form.format(row[k]) for k, form in COLUMNS.items())
        )
    for dtype, figures in limits.items():
        print(f"Limit on {figures['device']} in {dtype}: {figures['rate'] / 1e9:,.0f} GFLOP/s")
    print("Rates are real target tokens a second in training, and sentences a second in search.")
    print("Compile time is that of one batch shape.")
    Console(width=200).print(table)
    steps = {(x["model"], x["size"], x["dtype"]): x["rate"] for x in rows if x["task"] == "train"}
    for (model, size, dtype), plain in steps.items():
        if model == "graph_transformer" and (rate := steps.get(("backparsing", size, dtype))):
            print(f"Back-parsing adds {plain / rate - 1:.0%} to a step: {size}, {dtype}")


if __name__ == "__main__":
    main()
