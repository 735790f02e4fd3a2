"""The one training step, jitted over a mesh whose `data` axis splits the rows of a batch."""

from typing import NamedTuple

import jax
import optax
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jaxtyping import Array, Float, PRNGKeyArray

from amrjax.errors import AmrjaxError
from amrjax.features.batch import Batch
from amrjax.models.network import Network, Params
from amrjax.settings import Settings
from amrjax.training.losses import Sums, losses
from amrjax.training.optimiser import make_optimiser


class State(NamedTuple):
    params: Params
    optimiser: optax.OptState


class Trainer:
    """`update` takes a step, and `measure` gives the losses without dropout."""

    def __init__(self, network: Network, settings: Settings) -> None:
        self._network, self._settings = network, settings
        self._optimiser = make_optimiser(settings)
        mesh = Mesh(jax.devices(), ("data",))
        if settings.batch.rows_multiple % mesh.size:
            raise AmrjaxError(f"batch.rows_multiple must be a multiple of the {mesh.size} devices")
        self.everywhere = everywhere = NamedSharding(mesh, PartitionSpec())
        by_rows = NamedSharding(mesh, PartitionSpec("data"))
        self.initial_state = jax.jit(self._initial_state, out_shardings=everywhere)
        self.update = jax.jit(
            self._update,
            in_shardings=(everywhere, by_rows, everywhere),
            out_shardings=everywhere,
            donate_argnums=0,
        )
        self.measure = jax.jit(self._sums, in_shardings=(everywhere, by_rows))

    def _initial_state(self) -> State:
        params = self._network.initial_params(self._key(0))
        return State(params, self._optimiser.init(params))

    def _update(self, state: State, batch: Batch, step: int) -> tuple[State, Sums]:
        def mean_loss(params: Params) -> tuple[Float[Array, ""], Sums]:
            sums = self._sums(params, batch, self._key(step))
            return sums.loss / sums.tokens, sums

        gradients, sums = jax.grad(mean_loss, has_aux=True)(state.params)
        updates, optimiser = self._optimiser.update(gradients, state.optimiser, state.params)
        return State(optax.apply_updates(state.params, updates), optimiser), sums

    def _sums(self, params: Params, batch: Batch, key: PRNGKeyArray | None = None) -> Sums:
        return losses(self._network.predict(params, batch, key), batch, self._settings.loss)

    def _key(self, step: int) -> PRNGKeyArray:
        return jax.random.fold_in(jax.random.key(self._settings.seed), step)
