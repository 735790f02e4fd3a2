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
from amrjax.training.step import Trainer
from benchmarks.speed.work import training_flops
from benchmarks.speed.workload import Workload

Figures = dict[str, Any]
_BATCHES, _SENTENCES = 3, 128
_T5_LENGTH = 24  # Of every output, since its peers take one length for a whole batch.
_LEAST_SECONDS = 2.0  # Of one repeat.


def limit(dtype: str, repeats: int) -> Figures:
    """The best rate of a large matmul, in FLOP/s."""
    x = jax.random.normal(jax.random.key(0), (size := _matrix_size(), size), dtype)
    product = jax.jit(functools.partial(jnp.matmul, preferred_element_type=jnp.float32))
    seconds = _time(lambda: product(x, x).block_until_ready(), repeats)[1]
    return {"device": jax.devices()[0].device_kind, "rate": 2 * size**3 / min(seconds)}


def limit_baseline(dtype: str, repeats: int) -> Figures:
    from benchmarks.baseline import running

    size = _matrix_size()
    return {"rate": 2 * size**3 / min(_time(running.product(size, dtype), repeats)[1])}


def _matrix_size() -> int:
    return 2_048 if jax.default_backend() == "cpu" else 8_192


def train(work: Workload, repeats: int) -> Figures:
    trainer, steps = Trainer(work.network, work.settings), work.typical_steps(_BATCHES)
    batches, state = [work.batch(step) for step in steps], trainer.initial_state()

    def run() -> None:
        nonlocal state
        for step, batch in enumerate(batches, 1):
            state, _ = trainer.update(state, batch, step)
        jax.block_until_ready(state)

    first, seconds = _time(run, repeats)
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
    from benchmarks.baseline import parts, running

    batches: list[Any] = [work.batch(step) for step in work.typical_steps(_BATCHES)]
    if work.settings.model.pretrained:
        update = _t5(work).trainer()
    else:
        update = running.trainer(running.build(_params(work), work.settings))
        batches = [parts.tensors(batch, running.DEVICE) for batch in batches]
    seconds = _time(lambda: [update(batch) for batch in batches][-1].item(), repeats)[1]
    return _rate(_tokens(work), seconds) | {"peak_bytes": running.peak_bytes() or _resident_bytes()}


def search(work: Workload, repeats: int) -> Figures:
    params, pieces = _params(work), _Undecoded(work.vocabulary.pieces.proto)
    length = (lambda *_: _T5_LENGTH) if work.settings.model.pretrained else _length

    def run(inputs: list[Features]) -> None:
        found = beam_search(work.network, params, pieces, inputs, work.settings.search, (), length)
        assert all(sentences[0].truncated for sentences in found), "a sentence ended early"

    return _search_figures(run, work, repeats)


def search_baseline(work: Workload, repeats: int) -> Figures:
    from benchmarks.baseline import running

    if work.settings.model.pretrained:
        return _search_figures(_t5(work).search(_T5_LENGTH), work, repeats)
    model = running.build(_params(work), work.settings)
    return _search_figures(functools.partial(running.search, model, limit=_length), work, repeats)


def search_ctranslate2(work: Workload, repeats: int) -> Figures:
    return _search_figures(_t5(work).ctranslate2(_T5_LENGTH), work, repeats)


def _t5(work: Workload) -> Any:
    from benchmarks.baseline.t5 import Rival

    assert isinstance(work.vocabulary.pieces, T5Pieces)
    return Rival(work.settings, work.vocabulary.pieces.embedding_rows)


def _length(lengths: Lengths, _: SearchSettings) -> int:
    """Of each output, so that an untrained model can be timed. Caches keep their usual size."""
    return (lengths.source or lengths.nodes) + 2


class _Undecoded(Pieces):
    """The network writes ids beyond those that the corpus gave pieces for."""

    def decode(self, ids: Sequence[int]) -> str:
        return ""


def _search_figures(run: Callable[[list[Features]], Any], work: Workload, repeats: int) -> Figures:
    chosen = np.random.default_rng(0).permutation(len(work.features))[:_SENTENCES]
    inputs = sorted((work.features[index] for index in chosen), key=lambda x: len(x["nodes"]))
    bulk = _time(lambda: run(inputs), repeats)[1]
    one = _time(lambda: run([inputs[len(inputs) // 2]]), repeats)[1]
    return _rate(len(inputs), bulk) | {"latency_seconds": statistics.median(one)}


def _params(work: Workload) -> Params:
    """Untrained, with the end token's logit at zero: far below the best, so never chosen freely."""
    params = work.network.initial_params(jax.random.key(0))
    if work.settings.model.tied_output:
        params["pieces"]["table"] = params["pieces"]["table"].at[END].set(0)
    else:
        output = params["decoder"]["output"]
        output["kernel"] = output["kernel"].at[:, END].set(0)
    return params


def _tokens(work: Workload) -> int:
    members = np.concatenate([work.plan[step][1] for step in work.typical_steps(_BATCHES)])
    return sum(len(work.features[index]["target"]) for index in members)


def _time(run: Callable[[], Any], repeats: int) -> tuple[float, list[float]]:
    """The seconds of a first call, and of a later call in each repeat."""

    def mean(least: float) -> float:
        started, calls = time.perf_counter(), 0
        while not calls or time.perf_counter() - started < least:
            run()
            calls += 1
        return (time.perf_counter() - started) / calls

    return mean(0), [mean(_LEAST_SECONDS) for _ in range(repeats)]


def _rate(amount: int, seconds: list[float]) -> Figures:
    median = statistics.median(seconds)
    return {"rate": amount / median, "spread": (max(seconds) - min(seconds)) / median}


def _peak_bytes() -> int:
    if stats := jax.devices()[0].memory_stats():
        return stats["peak_bytes_in_use"]
    return _resident_bytes()


def _resident_bytes() -> int:
    unit = 1 if sys.platform == "darwin" else 1_024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
