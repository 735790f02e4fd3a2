"""Handles SIGTERM and Ctrl-C during training, so that all hosts stop after the same step."""

import signal
import threading

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh

from amrjax.runtime.mesh import global_batch, replicated


class Interrupt:
    """Catches SIGTERM and Ctrl-C inside a `with` block. A second Ctrl-C is not caught."""

    def __init__(self, mesh: Mesh) -> None:
        self._mesh, self._caught = mesh, 0
        self._vote = jax.jit(jnp.max, out_shardings=replicated(mesh))
        self._last_result: jax.Array | int = 0

    def __enter__(self) -> "Interrupt":
        main = threading.current_thread() is threading.main_thread()
        numbers = (signal.SIGTERM, signal.SIGINT) if main else ()
        self._before = {number: signal.signal(number, self._catch) for number in numbers}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._before.items():
            signal.signal(number, handler)

    def agreed_signal(self) -> int:
        """Returns the number of a signal that any host has caught, or 0 if there is none.

        Every host must call this once a step. The hosts share their signals through an all-reduce,
        and read the previous step's result, so that no host has to wait for its devices.
        """
        if jax.process_count() == 1:
            return self._caught
        votes = global_batch(self._mesh, np.full(jax.local_device_count(), self._caught, np.int32))
        result, self._last_result = self._last_result, self._vote(votes)
        return int(result)

    def _catch(self, number: int, _: object) -> None:
        self._caught = number
        signal.signal(signal.SIGINT, self._before[signal.SIGINT])
