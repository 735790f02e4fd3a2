"""Scores the model on the dev split, keeps the best model, and decides when to stop early."""

import dataclasses
import math

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool

from amrjax.config.settings import Settings
from amrjax.evaluation.held_out import HeldOutSplit
from amrjax.evaluation.scorers import scorer_of
from amrjax.features.batch import Batch, Lengths
from amrjax.features.buckets import make_buckets
from amrjax.features.vocabulary import Vocabulary
from amrjax.models.network import Params
from amrjax.runtime import hosts
from amrjax.runtime.mesh import copy_to_local_devices, global_batch
from amrjax.storage.model_folder import load_model, save_model
from amrjax.storage.trained_model import TrainedModel
from amrjax.storage.work_folder import WorkFolder
from amrjax.training.objective import DivergedError
from amrjax.training.step import Trainer, TrainState, host_shard

_DEV_BUCKETS, _FEW_EXAMPLES = 2, 100  # A shape costs a compilation, which few examples never repay.


@dataclasses.dataclass
class EarlyStopping:
    """The state of early stopping, which is saved in each checkpoint.

    It has the best dev score, that score's step, and the number of evaluations without improvement.
    """

    best: float | None = None
    best_step: int = 0
    since_best: int = 0


class Selector:
    """Evaluates the model on the dev split during training, and saves the best model.

    All hosts call it, and reach the same decisions. `saved` is the dev score and step of the best
    model on disk. After a crash, that model can be newer than the last checkpoint, so it is
    replaced only by a model that scores at least as well.
    """

    def __init__(
        self,
        dev: HeldOutSplit,
        trainer: Trainer,
        settings: Settings,
        vocabulary: Vocabulary,
        work: WorkFolder,
        progress: EarlyStopping,
    ) -> None:
        self._dev, self._trainer, self._settings = dev, trainer, settings
        self._vocabulary, self._work, self.progress = vocabulary, work, progress
        self.saved = hosts.on_leader(lambda: _saved_score_and_step(work))
        self._batches = [global_batch(trainer.mesh, batch) for batch in _batches(dev, settings)]

    @property
    def out_of_patience(self) -> bool:
        """Whether `train.patience` evaluations have passed without a better score."""
        return 0 < self._settings.train.patience <= self.progress.since_best

    def validate(self, params: Params, step: int) -> None:
        """Raises an error if the weights, or their loss on one dev batch, are not finite.

        The training loss cannot show this, because it is computed before the step's update.
        """
        loss = self._trainer.measure(params, self._batches[0]).total
        if not math.isfinite(loss) or not _all_finite(params):
            raise DivergedError(f"the weights or their loss are not finite after step {step}")

    def evaluate(self, state: TrainState, step: int) -> dict[str, float]:
        """Returns the dev scores, and saves the model if they are the best so far."""
        self.validate(state.all_params, step)
        frozen, trained = copy_to_local_devices((state.frozen, state.params))
        model = TrainedModel(self._settings, self._vocabulary, trained, step, frozen=frozen)
        name, keeps_last = self._settings.train.dev_score, self._settings.train.select_by == "last"
        scores = self._losses(state.all_params)
        if name != "loss":
            scorer, hypotheses = scorer_of(self._settings), self._dev.hypotheses(model)
            scores |= scorer.score(hypotheses, self._dev.references, scorer.dev_metrics)
            del scores["signatures"]
        best, sign = self.progress.best, -1 if name == "loss" else 1
        if keeps_last or self.saved[0] is None or sign * scores[name] >= sign * self.saved[0]:
            model = dataclasses.replace(model, dev_score=scores[name])
            self.saved = (scores[name], step)
            hosts.on_leader(lambda: save_model(self._work.model, model))
        if keeps_last or best is None or sign * scores[name] >= sign * best:
            stalled = self.progress.since_best + 1 if scores[name] == best else 0
            self.progress = EarlyStopping(scores[name], step, stalled)
        else:
            self.progress.since_best += 1
        return {f"dev_{key}": value for key, value in scores.items()}

    def _losses(self, params: Params) -> dict[str, float]:
        """Returns the dev cross-entropy per token, computed in two ways.

        `loss` is computed as in training. `loss_predicted` feeds a back-parsing decoder its own
        predicted nodes and edges, as search does. For other decoders the two are equal.
        """
        sums = jax.device_get([self._trainer.measure(params, x) for x in self._batches])
        words, tokens = [x.terms["word"] for x in sums], sum(x.tokens for x in sums)
        stepwise = words
        if self._settings.model.has_feedback:
            stepwise = jax.device_get(
                [self._trainer.measure_stepwise(params, x) for x in self._batches]
            )
        return {"loss": float(sum(words) / tokens), "loss_predicted": float(sum(stepwise) / tokens)}


def _saved_score_and_step(work: WorkFolder) -> tuple[float | None, int]:
    model = load_model(work.model) if work.has_model() else None
    return (model.dev_score, model.step) if model else (None, 0)


@jax.jit
def _all_finite(params: Params) -> Bool[Array, ""]:
    return jnp.isfinite(sum(0 * x.sum() for x in jax.tree.leaves(params)))


def _batches(dev: HeldOutSplit, settings: Settings) -> list[Batch]:
    lengths, shard = np.array([Lengths.of(x) for x in dev.features]), host_shard(settings)
    count = _DEV_BUCKETS if len(lengths) > _FEW_EXAMPLES else 1
    buckets = make_buckets(lengths, dataclasses.replace(settings.batch, buckets=count))
    return [
        shard.collate(dev.features.__getitem__, members[start : start + rows], rows, capacity)
        for members, rows, capacity in buckets
        for start in range(0, len(members), rows)
    ]
