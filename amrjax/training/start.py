"""Finds the state that training starts from: a checkpoint, another model, or new weights."""

import logging

import jax
import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict

from amrjax.backbones.networks import build_network
from amrjax.models.adapters import join, without
from amrjax.models.network import Network, Params
from amrjax.runtime.errors import InputError
from amrjax.storage.checkpoints import Checkpoints
from amrjax.storage.manifest import ModelInfo
from amrjax.storage.model_folder import load_model
from amrjax.storage.trained_model import frozen_weights
from amrjax.training.selection import EarlyStopping
from amrjax.training.step import Trainer, TrainState

log = logging.getLogger(__name__)


def start_training(
    info: ModelInfo, checkpoints: Checkpoints
) -> tuple[Trainer, int, TrainState, EarlyStopping]:
    """Returns the run's trainer, the number of steps already taken, and the state after them."""
    network, frozen = build_network(info.settings, info.vocabulary), frozen_weights(info)
    trainer = Trainer(network, info.settings, frozen=frozen)
    trained, fixed = (
        sum(x.size for x in jax.tree.leaves(x)) for x in (trainer.layout.params, frozen)
    )
    size = f"{trained:,} trained and {fixed:,} frozen" if fixed else f"{trained:,}"
    log.info("%s parameters, on %d x %s", size, trainer.mesh.size, jax.devices()[0].device_kind)
    if not checkpoints.steps():
        return (
            trainer,
            0,
            trainer.initial_state(_first_weights(info, network, frozen), frozen),
            EarlyStopping(),
        )
    step, layout = checkpoints.steps()[-1], trainer.layout
    log.info("Resuming after step %d", step)
    state = TrainState(
        checkpoints.restore_arrays(step, "params", layout.params),
        checkpoints.restore_arrays(step, "optimiser", layout.optimiser),
        jax.device_put(frozen, jax.tree.map(lambda x: x.sharding, layout.frozen)),
    )
    return trainer, step, state, EarlyStopping(**checkpoints.restore_progress(step))


def with_new_weights(network: Network, pretrained: Params, seed: int) -> Params:
    """Returns the pretrained weights, with newly initialised ones for all the other layers."""
    key, given = jax.random.key(seed), flatten_dict(pretrained, sep="/")
    needed = flatten_dict(jax.eval_shape(network.initial_params, key), sep="/")
    if wrong := [name for name in given if given[name].shape != needed[name].shape]:
        cause = f"its weights do not fit its config.json, at {wrong[0]}"
        raise InputError(network.settings.pretrained, None, cause)
    new = jax.jit(lambda: without(network.initial_params(key), pretrained))()
    return join(pretrained, jax.device_get(new))


def _first_weights(info: ModelInfo, network: Network, frozen: Params) -> Params | None:
    """Returns a new run's trainable weights, or None if they are all random."""
    settings = info.settings
    if source := settings.train.init_from or settings.model.pretrained:
        log.info("Starting from the weights of %s", source)
    if settings.train.init_from:
        start = load_model(settings.train.init_from)
        return _with_symbols_of(info, start, jax.device_get(start.trained))
    if pretrained := frozen or unflatten_dict(info.pretrained_weights(), sep="/"):
        return without(with_new_weights(network, pretrained, settings.seed), frozen)
    return None


def _with_symbols_of(info: ModelInfo, start: ModelInfo, weights: Params) -> Params:
    """Gives each of a run's symbols the embedding that it had in the model that is fine-tuned.

    A new symbol starts near the mean of the old ones.
    """
    old, new = start.vocabulary.symbols, info.vocabulary.symbols
    if old == new:
        return weights
    table, rows = weights["symbols"]["table"], {symbol: n for n, symbol in enumerate(old)}
    noise = np.random.default_rng(info.settings.seed).normal(size=(len(new), table.shape[1]))
    fresh = (table.mean(0) + table.std(0) * noise / 2).astype(table.dtype)
    matched = np.stack([table[rows[x]] if x in rows else fresh[n] for n, x in enumerate(new)])
    return weights | {"symbols": {"table": matched}}
