import gc
import logging
import multiprocessing
import subprocess
import sys
import weakref

import jax
import numpy as np
import pytest

import amrjax
from amrjax.models.network import Network
from amrjax.runtime import programs
from amrjax.runtime.cache import cache_dir
from tests import corpus


def test_a_program_is_traced_once_across_processes_unless_its_file_is_damaged(
    monkeypatch, tmp_path
):
    monkeypatch.setenv("AMRJAX_CACHE", str(tmp_path))
    traces = []

    def scale(factor, x):
        traces.append(factor)
        return x * factor, None

    def in_a_new_process(factor, store=True):
        programs._program.cache_clear()
        result, _ = programs.run_compiled(scale, {"factor": factor}, store=store, x=np.ones(2))
        return result.tolist()

    assert [in_a_new_process(x) for x in (2, 2, 3)] == [[2, 2], [2, 2], [3, 3]]
    assert traces == [2, 3]
    for file in cache_dir("traced").iterdir():
        file.write_bytes(file.read_bytes()[:-9] + b"x" * 9)
    assert in_a_new_process(2) == in_a_new_process(2, store=False) == [2, 2]
    assert traces == [2, 3, 2, 2]


def test_arrays_on_the_cpu_get_a_program_for_it_on_a_machine_with_a_gpu(monkeypatch):
    monkeypatch.setattr("jax._src.export._export.default_export_platform", lambda: "cuda")

    def negate(x):
        return (-x,)

    x = jax.device_put(np.ones(2), jax.devices("cpu")[0])
    assert programs.run_compiled(negate, {}, store=True, x=x)[0].tolist() == [-1, -1]


def test_only_the_latest_programs_stay_in_memory(monkeypatch, caplog):
    caplog.set_level(logging.WARNING, "amrjax")
    compile_program, alive = programs._compile, weakref.WeakSet()

    def watched(signature):
        alive.add(compiled := compile_program(signature))
        return compiled

    def double(x):
        return (2 * x,)

    monkeypatch.setattr(programs, "_compile", watched)
    for size in range(programs.MAX_PROGRAMS + 3):
        programs.run_compiled(double, {}, store=False, x=np.ones(size))
    gc.collect()
    assert len(alive) == programs.MAX_PROGRAMS


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_is_told_to_spawn(generator):
    model, context = amrjax.load(generator), multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def work():
        Network.for_steps = None  # JAX must not be reached, as it would hang only now and then.
        for call in (lambda: model.generate(corpus.GRAPHS), lambda: amrjax.load(generator)):
            with pytest.raises(amrjax.AmrjaxError) as error:
                call()
            sender.send(str(error.value))

    (child := context.Process(target=work)).start()
    sender.close()
    assert "spawn" in receiver.recv() and "spawn" in receiver.recv()
    child.join()


def test_so_is_one_whose_parent_used_only_jax():
    program = (  # A forked process can hang in JAX's clean-up, which `multiprocessing` skips.
        "import amrjax, jax, multiprocessing\njax.numpy.ones(3)\n"
        "check = amrjax.runtime.forking.require_unforked\n"
        "multiprocessing.get_context('fork').Process(target=check).start()"
    )
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "AmrjaxError" in ended.stderr and "spawn" in ended.stderr
