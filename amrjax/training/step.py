"""The one training step, jitted over a mesh whose `data` axis splits the rows of a batch."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax.sharding import Mesh, PartitionSpec
from jaxtyping import Array, Float, Int, PRNGKeyArray

from amrjax.devices.mesh import AXIS, by_rows, everywhere, make_mesh, split
from amrjax.features.batch import Batch, Share
from amrjax.features.pieces import PAD
from amrjax.models.network import Network, Params
from amrjax.settings import Settings
from amrjax.training.losses import Sums, losses
from amrjax.training.optimiser import make_optimiser


class State(NamedTuple):
    params: Params
    optimiser: optax.OptState


class Trainer:
    """`update` takes a step, and `measure` gives the losses without dropout.

    `layout` is the shape and place of each array of the state.
    """

    def __init__(self, network: Network, settings: Settings, mesh: Mesh | None = None) -> None:
        self._network, self._settings = network, settings
        self._optimiser, self.mesh = make_optimiser(settings), mesh or make_mesh()
        whole, rows = everywhere(self.mesh), by_rows(self.mesh)
        shapes = jax.eval_shape(self._initial_state)
        self._places = places = jax.tree.map(
            lambda x: split(self.mesh, x.shape) if settings.train.shard_weights else whole, shapes
        )
        self.layout = jax.tree.map(lambda x, place: x.update(sharding=place), shapes, places)
        self.initial_state = jax.jit(self._initial_state, out_shardings=places)
        self.update = jax.jit(
            self._update,
            in_shardings=(places, rows, whole),
            out_shardings=(places, whole),
            donate_argnums=0,
        )
        self.measure = jax.jit(self._summed(self._measure), in_shardings=(places.params, rows))

    def _initial_state(self, params: Params | None = None) -> State:
        params = params or self._network.initial_params(self._key(0))
        return State(params, self._optimiser.init(params))

    def _update(self, state: State, batch: Batch, step: Int[Array, ""]) -> tuple[State, Sums]:
        key, tokens = self._key(step), jnp.sum(jnp.asarray(batch.target) != PAD)

        def of_part(params: Params, part: Batch, number: Int[Array, ""]) -> tuple[Params, Sums]:
            def loss(params: Params) -> tuple[Float[Array, ""], Sums]:
                sums = self._sums(params, part, jax.random.fold_in(key, number))
                return sums.loss / tokens, sums

            return jax.grad(loss, has_aux=True)(params)

        gradients, sums = self._summed(of_part)(state.params, batch)
        gradients = jax.lax.with_sharding_constraint(gradients, self._places.params)
        updates, optimiser = self._optimiser.update(gradients, state.optimiser, state.params)
        return State(optax.apply_updates(state.params, updates), optimiser), sums

    def _summed(
        self, of_part: Callable[[Params, Batch, Int[Array, ""]], Any]
    ) -> Callable[[Params, Batch], Any]:
        """Each device works through its rows in `train.accumulation` parts, with whole weights."""
        count = self._settings.train.accumulation

        def on_device(params: Params, batch: Batch) -> Any:
            numbers = jax.lax.axis_index(AXIS) * count + jnp.arange(count)
            if count == 1:
                return jax.lax.psum(of_part(params, batch, numbers[0]), AXIS)
            parts = jax.tree.map(lambda x: x.reshape(count, -1, *x.shape[1:]), batch), numbers

            def add(total: Any, part: tuple) -> tuple[Any, None]:
                return jax.tree.map(jnp.add, total, of_part(params, *part)), None

            shapes = jax.eval_shape(of_part, params, *jax.tree.map(lambda x: x[0], parts))
            total, _ = jax.lax.scan(add, jax.tree.map(jnp.zeros_like, shapes), parts)
            return jax.lax.psum(total, AXIS)

        whole, rows = PartitionSpec(), PartitionSpec(AXIS)
        return jax.shard_map(
            on_device, mesh=self.mesh, in_specs=(whole, rows), out_specs=whole, check_vma=False
        )

    def _measure(self, params: Params, batch: Batch, _: Int[Array, ""]) -> Sums:
        return self._sums(params, batch, None)

    def _sums(self, params: Params, batch: Batch, key: PRNGKeyArray | None) -> Sums:
        return losses(self._network.predict(params, batch, key), batch, self._settings.loss)

    def _key(self, step: int | Int[Array, ""]) -> PRNGKeyArray:
        return jax.random.fold_in(jax.random.key(self._settings.seed), step)


def own_share(settings: Settings) -> Share:
    """The rows of each batch that this host reads."""
    parts = jax.local_device_count() * settings.train.accumulation
    return Share(jax.process_index(), jax.process_count(), parts)
