"""The training step, compiled for data parallelism over the mesh's `data` axis."""

import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax.sharding import Mesh, PartitionSpec
from jaxtyping import Array, Float, Int, PRNGKeyArray

from amrjax.config.settings import Settings
from amrjax.decoding.forced import force_decode
from amrjax.features.batch import Batch, HostShard
from amrjax.features.pieces import PAD
from amrjax.models.adapters import join, merge_adapters, without
from amrjax.models.network import Network, Params
from amrjax.runtime.mesh import AXIS, make_mesh, replicated, sharded_by_rows, sharded_weights
from amrjax.runtime.precision import matmul_precision
from amrjax.training.objective import LossSums, compute_losses
from amrjax.training.optimiser import Schedule, make_optimiser

# A GPU otherwise sums scatters in any order, and picks kernels by timing them in each process.
_DETERMINISTIC = {"xla_gpu_deterministic_ops": True}


class TrainState(NamedTuple):
    """The weights that are trained, the optimiser's state for them, and the frozen weights."""

    params: Params
    optimiser: optax.OptState
    frozen: Params

    @property
    def all_params(self) -> Params:
        """The trained and the frozen weights together, as the network takes them."""
        return join(self.frozen, self.params)


class Trainer:
    """Holds the jitted functions that initialise, update and evaluate a model in training.

    Attributes:
        initial_state: Makes a state from trainable weights, by default random, and frozen ones.
        update_with_seed: The program behind `update`. The seed and the schedule are arguments, so
            that the runs of a sweep and the stages of a recipe share what is compiled.
        measure: Takes all the weights and a batch. Returns the losses without dropout.
        measure_stepwise: Takes all the weights and a batch. Returns the word loss when the decoder
            is fed its own predicted nodes and edges, as in search.
        layout: The shape, dtype and sharding of each array of the state.
    """

    def __init__(
        self,
        network: Network,
        settings: Settings,
        mesh: Mesh | None = None,
        frozen: Params | None = None,
    ) -> None:
        self._network, self._settings, self.schedule = network, settings, Schedule.of(settings)
        self._optimiser, self.mesh = make_optimiser(settings), mesh or make_mesh()
        full, rows = replicated(self.mesh), sharded_by_rows(self.mesh)
        shapes = jax.eval_shape(self._initial_state, None, frozen)
        self._shardings = shardings = jax.tree.map(
            lambda x: sharded_weights(self.mesh, x.shape) if settings.train.shard_weights else full,
            shapes,
        )
        self.layout = jax.tree.map(
            lambda x, sharding: x.update(sharding=sharding), shapes, shardings
        )
        self.initial_state = jax.jit(self._initial_state, out_shardings=shardings)
        self.update_with_seed = jax.jit(
            self._update,
            in_shardings=(shardings, rows, full, full, full),
            out_shardings=(shardings, full),
            donate_argnums=0,
            compiler_options=_DETERMINISTIC if settings.train.deterministic else None,
        )
        self.measure = jax.jit(
            self._accumulated(self._measure), in_shardings=(shardings.all_params, rows)
        )
        self.measure_stepwise = jax.jit(
            self._accumulated(self._measure_stepwise), in_shardings=(shardings.all_params, rows)
        )

    def update(self, state: TrainState, batch: Batch, step: int) -> tuple[TrainState, LossSums]:
        """Takes one step of training, and returns the next state and the losses."""
        return self.update_with_seed(state, batch, step, self._settings.seed, self.schedule)

    def compile_step(self, batch: Batch) -> None:
        """Compiles `update` for batches of this shape. Several threads can call it at once."""
        numbers = 0, self._settings.seed, self.schedule
        self.update_with_seed.lower(self.layout, batch, *numbers).compile()

    def _initial_state(
        self, params: Params | None = None, frozen: Params | None = None
    ) -> TrainState:
        key = _key(self._settings.seed, 0)
        params = params or without(self._network.initial_params(key), frozen or {})
        return TrainState(params, self._optimiser.init(params), frozen or {})

    def _update(
        self,
        state: TrainState,
        batch: Batch,
        step: Int[Array, ""],
        seed: Int[Array, ""],
        schedule: Schedule,
    ) -> tuple[TrainState, LossSums]:
        key, tokens = _key(seed, step), jnp.sum(jnp.asarray(batch.target) != PAD)

        def per_microbatch(
            weights: tuple[Params, Params], part: Batch, number: Int[Array, ""]
        ) -> tuple[Params, LossSums]:
            frozen, trained = weights

            def loss(params: Params) -> tuple[Float[Array, ""], LossSums]:
                sums = self._sums(join(frozen, params), part, jax.random.fold_in(key, number))
                return sums.total / tokens, sums

            return jax.grad(loss, has_aux=True)(trained)

        gradients, sums = self._accumulated(per_microbatch)((state.frozen, state.params), batch)
        gradients = jax.lax.with_sharding_constraint(gradients, self._shardings.params)
        adam = make_optimiser(self._settings, schedule)
        updates, optimiser = adam.update(gradients, state.optimiser, state.params)
        return TrainState(optax.apply_updates(state.params, updates), optimiser, state.frozen), sums

    def _accumulated(
        self, per_microbatch: Callable[[Any, Batch, Int[Array, ""]], Any]
    ) -> Callable[[Any, Batch], Any]:
        """Wraps a per-microbatch function so that it takes a whole batch and sums the results.

        The sum is over all devices and all gradient accumulation steps.
        """
        count = self._settings.train.accumulation

        @matmul_precision(self._settings.model.dtype)
        def on_device(params: Any, batch: Batch) -> Any:
            numbers = jax.lax.axis_index(AXIS) * count + jnp.arange(count)
            if count == 1:
                return jax.lax.psum(per_microbatch(params, batch, numbers[0]), AXIS)
            parts = jax.tree.map(lambda x: x.reshape(count, -1, *x.shape[1:]), batch), numbers

            def add(total: Any, part: tuple) -> tuple[Any, None]:
                return jax.tree.map(jnp.add, total, per_microbatch(params, *part)), None

            shapes = jax.eval_shape(per_microbatch, params, *jax.tree.map(lambda x: x[0], parts))
            total, _ = jax.lax.scan(add, jax.tree.map(jnp.zeros_like, shapes), parts)
            return jax.lax.psum(total, AXIS)

        full, rows = PartitionSpec(), PartitionSpec(AXIS)
        return jax.shard_map(
            on_device, mesh=self.mesh, in_specs=(full, rows), out_specs=full, check_vma=False
        )

    def _measure(self, params: Params, batch: Batch, _: Int[Array, ""]) -> LossSums:
        return self._sums(params, batch, None)

    def _measure_stepwise(
        self, params: Params, batch: Batch, _: Int[Array, ""]
    ) -> Float[Array, ""]:
        log_probs = force_decode(self._network, params, batch).log_probs
        return -log_probs.sum(where=jnp.asarray(batch.target) != PAD)

    def _sums(self, params: Params, batch: Batch, key: PRNGKeyArray | None) -> LossSums:
        network = self._network
        if network.settings.adapter_rank and merges_adapters(self.mesh):
            network = network.clone(settings=dataclasses.replace(network.settings, adapter_rank=0))
            params = merge_adapters(params)
        return compute_losses(network.predict(params, batch, key), batch, self._settings)


def merges_adapters(mesh: Mesh) -> bool:
    """Returns whether each step adds the adapters to their matrices before it uses them.

    An adapter's thin products read and write every activation again, which on an accelerator takes
    longer than the whole matrix's gradient. On a CPU, the arithmetic is what counts.
    """
    return mesh.devices.flat[0].platform != "cpu"


def _key(seed: int | Int[Array, ""], step: int | Int[Array, ""]) -> PRNGKeyArray:
    return jax.random.fold_in(jax.random.key(seed), step)


def host_shard(settings: Settings) -> HostShard:
    """Returns which rows of each batch this host reads."""
    parts = jax.local_device_count() * settings.train.accumulation
    return HostShard(jax.process_index(), jax.process_count(), parts)
