"""The measurements. Each runs in a process of its own, with its own memory and threads."""

import functools
import resource
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from amrjax.backbones.t5.tokeniser import T5Pieces
from amrjax.config.search import SearchSettings
from amrjax.decoding.search import search as beam_search
from amrjax.features.batch import Features, Lengths
from amrjax.features.pieces import END, Pieces
from amrjax.models.network import Params
from amrjax.runtime.devices import runs_in_int8
from amrjax.storage.manifest import ModelInfo
from amrjax.storage.trained_model import frozen_weights
from amrjax.training.step import Trainer
from benchmarks.speed.work import training_flops
from benchmarks.speed.workload import Workload

Figures = dict[str, Any]
_BATCHES, _SENTENCES = 3, 128
_T5_LENGTH = 24  # Every T5 output has this length, since the baselines take one for a batch.
_MIN_SECONDS = 2.0  # Each repeat runs for at least this long.


def limit(dtype: str, repeats: int) -> Figures:
    """Returns the device's peak rate in FLOP/s, measured with a large matmul in JAX."""
    x = jax.random.normal(jax.random.key(0), (size := _matrix_size(), size), dtype)
    product = jax.jit(functools.partial(jnp.matmul, preferred_element_type=jnp.float32))
    seconds = time_calls(lambda: product(x, x).block_until_ready(), repeats)[1]
    return {"device": jax.devices()[0].device_kind, "rate": 2 * size**3 / min(seconds)}


def limit_baseline(dtype: str, repeats: int) -> Figures:
    """Returns the device's peak rate in FLOP/s, measured with a large matmul in PyTorch."""
    from benchmarks.baseline import running

    size = _matrix_size()
    return {"rate": 2 * size**3 / min(time_calls(running.product(size, dtype), repeats)[1])}


def _matrix_size() -> int:
    return 2_048 if jax.default_backend() == "cpu" else 8_192


def train(work: Workload, repeats: int) -> Figures:
    """Measures amrjax's training step: tokens a second, FLOP/s, compile time and memory."""
    frozen = frozen_weights(ModelInfo(work.settings, work.vocabulary))
    trainer, steps = (
        Trainer(work.network, work.settings, None, frozen),
        work.typical_steps(_BATCHES),
    )
    batches, state = [work.batch(step) for step in steps], trainer.initial_state(None, frozen)

    def run() -> None:
        nonlocal state
        for step, batch in enumerate(batches, 1):
            state, _ = trainer.update(state, batch, step)
        jax.block_until_ready(state)

    first, seconds = time_calls(run, repeats)
    lengths = np.concatenate([work.lengths(work.plan[step][1]) for step in steps])
    median, shapes = statistics.median(seconds), len({work.plan[s][0].lengths for s in steps})
    return _rate(_tokens(work), seconds) | {
        "step_seconds": median / len(batches),
        "flops": training_flops(work.network, lengths) / median,
        "flop_per_token": training_flops(work.network, lengths) / _tokens(work),
        "compile_seconds": (first - median) / shapes,
        "shapes": len(work.buckets),
        "padding": work.padding(),
        "peak_bytes": _peak_bytes(),
    }


def train_baseline(work: Workload, repeats: int) -> Figures:
    """Measures the PyTorch baseline's training step on the same batches."""
    from benchmarks.baseline import parts, running

    batches: list[Any] = [work.batch(step) for step in work.typical_steps(_BATCHES)]
    if work.settings.model.pretrained:
        update = _t5(work).trainer()
    else:
        update = running.trainer(running.build(endless_params(work), work.settings))
        batches = [parts.tensors(batch, running.DEVICE) for batch in batches]
    seconds = time_calls(lambda: [update(batch) for batch in batches][-1].item(), repeats)[1]
    return _rate(_tokens(work), seconds) | {"peak_bytes": running.peak_bytes() or _resident_bytes()}


def search(work: Workload, repeats: int) -> Figures:
    """Measures amrjax's beam search, with outputs of a fixed length."""
    params = work.network.for_steps(endless_params(work), runs_in_int8(work.settings.search.int8))
    pieces = _Undecoded(work.vocabulary.pieces.proto)
    length = (lambda *_: _T5_LENGTH) if work.settings.model.pretrained else _output_length

    def run(inputs: list[Features]) -> None:
        hypotheses = beam_search(
            work.network, params, pieces, inputs, work.settings.search, (), length
        )
        assert all(sentences[0].truncated for sentences in hypotheses), "a sentence ended early"

    return _search_figures(run, work, repeats)


def search_baseline(work: Workload, repeats: int) -> Figures:
    """Measures the PyTorch baseline's beam search."""
    from benchmarks.baseline import running

    if work.settings.model.pretrained:
        return _search_figures(_t5(work).search(_T5_LENGTH), work, repeats)
    model = running.build(endless_params(work), work.settings)
    return _search_figures(
        functools.partial(running.search, model, limit=_output_length), work, repeats
    )


def search_ctranslate2(work: Workload, repeats: int, int8: bool) -> Figures:
    """Measures CTranslate2's beam search with T5."""
    return _search_figures(_t5(work).ctranslate2(_T5_LENGTH, int8), work, repeats)


def _t5(work: Workload) -> Any:
    from benchmarks.baseline.t5 import T5Baseline

    assert isinstance(work.vocabulary.pieces, T5Pieces)
    return T5Baseline(work.settings, work.vocabulary.pieces.embedding_rows)


def _output_length(lengths: Lengths, _: SearchSettings) -> int:
    """Returns a fixed output length, so that an untrained model can be timed.

    Caches keep their usual size.
    """
    return (lengths.source or lengths.nodes) + 2


class _Undecoded(Pieces):
    """A vocabulary that skips decoding, because the network has more ids than it has subwords."""

    def decode(self, ids: Sequence[int]) -> str:
        return ""


def _search_figures(run: Callable[[list[Features]], Any], work: Workload, repeats: int) -> Figures:
    """Returns a search's sentences a second in bulk, and its latency on one median input."""
    chosen = np.random.default_rng(0).permutation(len(work.features))[:_SENTENCES]
    inputs = sorted((work.features[index] for index in chosen), key=lambda x: len(x["nodes"]))
    bulk = time_calls(lambda: run(inputs), repeats)[1]
    one = time_calls(lambda: run([inputs[len(inputs) // 2]]), repeats)[1]
    return _rate(len(inputs), bulk) | {"latency_seconds": statistics.median(one)}


def endless_params(work: Workload) -> Params:
    """Returns untrained weights with which search never ends a sentence early.

    The end token's logit is fixed at zero, which is far below the best logit.
    """
    params = work.network.initial_params(jax.random.key(0))
    if work.settings.model.tied_output:
        params["pieces"]["table"] = params["pieces"]["table"].at[END].set(0)
    else:
        output = params["decoder"]["output"]
        output["kernel"] = output["kernel"].at[:, END].set(0)
    return params


def _tokens(work: Workload) -> int:
    """Returns the number of target tokens in the timed batches, without padding."""
    members = np.concatenate([work.plan[step][1] for step in work.typical_steps(_BATCHES)])
    return sum(len(work.features[index]["target"]) for index in members)


def time_calls(run: Callable[[], Any], repeats: int) -> tuple[float, list[float]]:
    """Returns the seconds of a first call, and the mean seconds of a call in each repeat."""

    def mean(min_seconds: float) -> float:
        started, calls = time.perf_counter(), 0
        while not calls or time.perf_counter() - started < min_seconds:
            run()
            calls += 1
        return (time.perf_counter() - started) / calls

    return mean(0), [mean(_MIN_SECONDS) for _ in range(repeats)]


def _rate(amount: int, seconds: list[float]) -> Figures:
    """Returns the median rate, and the range of the times as a share of their median."""
    median = statistics.median(seconds)
    return {"rate": amount / median, "spread": (max(seconds) - min(seconds)) / median}


def _peak_bytes() -> int:
    """Returns the device's peak memory, or the process's if the device reports none."""
    if stats := jax.devices()[0].memory_stats():
        return stats["peak_bytes_in_use"]
    return _resident_bytes()


def _resident_bytes() -> int:
    unit = 1 if sys.platform == "darwin" else 1_024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
