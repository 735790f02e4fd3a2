"""Loads the checkpoints of a work folder as models, one at a time or averaged."""

import dataclasses
from collections.abc import Sequence

import jax
import jax.numpy as jnp

from amrjax.backbones.networks import build_network
from amrjax.models.adapters import without
from amrjax.runtime.errors import InputError
from amrjax.storage.checkpoints import Checkpoints
from amrjax.storage.config_file import read_config
from amrjax.storage.manifest import ModelInfo, read_vocabulary
from amrjax.storage.model_folder import save_model
from amrjax.storage.trained_model import TrainedModel, frozen_weights
from amrjax.storage.work_folder import WorkFolder


def load_checkpoint(work: WorkFolder, step: int) -> TrainedModel:
    """Returns the model at the checkpoint of this step."""
    info = ModelInfo(vocabulary=read_vocabulary(work.vocabulary), settings=read_config(work.path))
    network, frozen = build_network(info.settings, info.vocabulary), frozen_weights(info)
    shapes = without(jax.eval_shape(network.initial_params, jax.random.key(0)), frozen)
    device = jax.sharding.SingleDeviceSharding(jax.local_devices()[0])
    with Checkpoints(work.checkpoints) as checkpoints:
        layout = jax.tree.map(lambda x: x.update(sharding=device), shapes)
        trained = checkpoints.restore_arrays(step, "params", layout)
    return TrainedModel(info.settings, info.vocabulary, trained, step, frozen=frozen)


def restore_best_model(work: WorkFolder) -> int | None:
    """Writes a run's model folder again from its best checkpoint, and returns that one's step.

    If the run has not yet had an evaluation, it has no best model, and the result is None.
    """
    with Checkpoints(work.checkpoints) as checkpoints:
        progress = checkpoints.restore_progress(work.steps()[-1])
    if progress["best"] is None:
        return None
    model = load_checkpoint(work, progress["best_step"])
    save_model(work.model, dataclasses.replace(model, dev_score=progress["best"]))
    return model.step


def require_checkpoints(work: WorkFolder) -> list[int]:
    """Returns the steps of a run's checkpoints, or raises an error if it has none."""
    if not (steps := work.steps()):
        raise InputError(str(work.path), None, "it has no checkpoints; give a run's work folder")
    return steps


def average_checkpoints(work: WorkFolder, steps: Sequence[int]) -> TrainedModel:
    """Returns a model with the mean weights of these checkpoints, and the last one's step."""
    # The mean of several adapters has a higher rank than they have, so it is no adapter itself.
    model = load_checkpoint(work, steps[-1]).standalone()
    total = model.params
    for step in steps[:-1]:
        total = jax.tree.map(jnp.add, total, load_checkpoint(work, step).params)
    return dataclasses.replace(model, trained=jax.tree.map(lambda x: x / len(steps), total))
