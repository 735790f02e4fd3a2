"""SIGTERM and Ctrl-C, turned into a step at which all hosts stop."""

import signal
import threading

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh

from amrjax.devices.mesh import everywhere, from_hosts


class Interrupt:
    """Catches the two signals while it is entered. A second Ctrl-C stops at once, unsaved."""

    def __init__(self, mesh: Mesh) -> None:
        self._mesh, self._caught = mesh, 0
        self._tally = jax.jit(jnp.max, out_shardings=everywhere(mesh))
        self._last_tally: jax.Array | int = 0

    def __enter__(self) -> "Interrupt":
        main = threading.current_thread() is threading.main_thread()
        numbers = (signal.SIGTERM, signal.SIGINT) if main else ()
        self._before = {number: signal.signal(number, self._catch) for number in numbers}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._before.items():
            signal.signal(number, handler)

    def agreed(self) -> int:
        """A signal that some host has caught, or 0. Every host must ask once a step.

        Hosts read the vote of the step before, so that none has to wait for its devices.
        """
        if jax.process_count() == 1:
            return self._caught
        votes = from_hosts(self._mesh, np.full(jax.local_device_count(), self._caught, np.int32))
        result, self._last_tally = self._last_tally, self._tally(votes)
        return int(result)

    def _catch(self, number: int, _: object) -> None:
        self._caught = number
        signal.signal(signal.SIGINT, signal.SIG_DFL)
