"""Compiles the programs of inference, and keeps a bounded number of them in memory.

`jax.jit` never frees a program. Each takes hundreds of memory mappings, and LLVM aborts the
process at Linux's limit. `jax.jit` also traces its function again in every process, which takes
seconds for T5. So traced programs are kept on disk, beside JAX's cache of their compiled forms.
"""

import functools
import logging
import threading
from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple

import jax

from amrjax.runtime.cache import code_version, content_key
from amrjax.runtime.cache_entries import remembered
from amrjax.runtime.private_folders import private_cache_dir

log = logging.getLogger(__name__)
MAX_PROGRAMS = 24
_CODE = (
    ("config", "features", "models", "backbones", "decoding", "runtime"),
    ("jax", "jaxlib", "flax"),
)
_OPTIONS_THAT_CHANGE_A_TRACE = ("jax_enable_x64", "jax_default_matmul_precision")
_lock, _being_compiled = threading.Lock(), set["_Program"]()


class _Signature(NamedTuple):
    """All that a compiled program depends on."""

    function: Callable[..., tuple]
    static: tuple[tuple[str, Hashable], ...]
    structure: Any
    arrays: tuple[jax.ShapeDtypeStruct, ...]
    options: tuple[Any, ...]
    is_stored: bool


def run_compiled(
    function: Callable[..., tuple], static: Mapping[str, Hashable], *, store: bool, **arguments: Any
) -> tuple:
    """Compiles a function for these arguments if need be, and returns its tuple of arrays.

    `static` holds the keyword arguments that are not arrays. With `store`, the traced function is
    kept on disk. That is sound only if all the code that it runs is amrjax's own.
    """
    leaves, structure = jax.tree.flatten(arguments)
    arrays = tuple(map(_describe, leaves))
    options = tuple(jax.config.values[name] for name in _OPTIONS_THAT_CHANGE_A_TRACE)
    store &= all(x.sharding is None or x.sharding.num_devices == 1 for x in arrays)
    with _lock:
        program = _program(
            _Signature(function, (*static.items(),), structure, arrays, options, store)
        )
    return program(*leaves)


def is_compiling() -> bool:
    """Returns whether some thread is compiling a program."""
    return bool(_being_compiled)


def _describe(x: Any) -> jax.ShapeDtypeStruct:
    sharding = x.sharding if isinstance(x, jax.Array) and x.committed else None
    return jax.ShapeDtypeStruct(jax.typeof(x).shape, jax.typeof(x).dtype, sharding=sharding)


@functools.lru_cache(MAX_PROGRAMS)
def _program(signature: _Signature) -> "_Program":
    return _Program(signature)


class _Program:
    """A program that is compiled at its first call. Two threads can compile two at once."""

    def __init__(self, signature: _Signature) -> None:
        self._signature, self._lock = signature, threading.Lock()
        self._compiled: jax.stages.Compiled | None = None

    def __call__(self, *leaves: Any) -> tuple:
        with self._lock:
            if self._compiled is None:
                _being_compiled.add(self)
                try:
                    self._compiled = _compile(self._signature)
                finally:
                    _being_compiled.remove(self)
        return self._compiled(*leaves)


def _compile(signature: _Signature) -> jax.stages.Compiled:
    function, static, structure, arrays, options, is_stored = signature

    def flat(*leaves: Any) -> tuple:
        return tuple(function(**dict(static), **jax.tree.unflatten(structure, leaves)))

    if not is_stored or not (folder := private_cache_dir("traced")):
        return jax.jit(flat).lower(*arrays).compile()
    shapes = [jax.ShapeDtypeStruct(x.shape, x.dtype) for x in arrays]
    described = repr((function.__name__, static, structure, shapes, options))
    placed = (device for x in arrays if x.sharding for device in x.sharding.device_set)
    device = next(placed, jax.local_devices()[0])

    def trace() -> bytes:
        log.info("Compiling for inputs of a new size, which later runs will not need to do")
        # JAX exports for the accelerator, if there is one, even where the arrays are on the CPU.
        platforms = ["cpu"] if device.platform == "cpu" else None
        return bytes(jax.export.export(jax.jit(flat), platforms=platforms)(*shapes).serialize())

    key = content_key(code_version(*_CODE), device.device_kind, described)
    traced = jax.export.deserialize(bytearray(remembered(folder / key, trace)))
    return jax.jit(traced.call).lower(*arrays).compile()
