"""Scoring on the dev split, keeping the best model, and stopping early."""

import dataclasses
import math

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool

from amrjax.devices import hosts
from amrjax.devices.mesh import from_hosts, on_this_host
from amrjax.evaluation.held_out import HeldOut
from amrjax.features.batch import Batch, Lengths
from amrjax.features.buckets import make_buckets
from amrjax.features.vocabulary import Vocabulary
from amrjax.models.network import Params
from amrjax.settings import Settings
from amrjax.storage.model_folder import Trained, load_model, save_model
from amrjax.storage.work_folder import WorkFolder
from amrjax.training.losses import Diverged
from amrjax.training.step import Trainer, own_share

_DEV_BUCKETS = 2  # Each shape costs a compilation.


@dataclasses.dataclass
class Progress:
    """The best dev score, its step, and the evaluations since. Checkpoints hold this."""

    best: float | None = None
    best_step: int = 0
    since_best: int = 0


class Selector:
    """All hosts call it alike, and reach the same decisions.

    `kept` is the score and step of the model folder. That can be ahead of a resumed run's
    `progress`, and gives way only to a model as good.
    """

    def __init__(
        self,
        dev: HeldOut,
        trainer: Trainer,
        settings: Settings,
        vocabulary: Vocabulary,
        work: WorkFolder,
        progress: Progress,
    ) -> None:
        self._dev, self._trainer, self._settings = dev, trainer, settings
        self._vocabulary, self._folder, self.progress = vocabulary, work.model, progress
        self.kept = hosts.on_leader(lambda: _stored_choice(work))
        self._batches = [from_hosts(trainer.mesh, batch) for batch in _batches(dev, settings)]

    @property
    def out_of_patience(self) -> bool:
        return 0 < self._settings.train.patience <= self.progress.since_best

    def require_sound(self, params: Params, step: int) -> None:
        """A step's own loss cannot tell, since it is of the weights before the step."""
        loss = self._trainer.measure(params, self._batches[0]).loss
        if not math.isfinite(loss) or not _all_finite(params):
            raise Diverged(f"the weights or their loss are not finite after step {step}")

    def evaluate(self, params: Params, step: int) -> dict[str, float]:
        """The dev scores. The loss is under gold feedback, as in training; the rest use search."""
        self.require_sound(params, step)
        parts = jax.device_get([self._trainer.measure(params, x) for x in self._batches])
        model = Trained(self._settings, self._vocabulary, on_this_host(params), step)
        name = self._settings.train.select_by
        scores = {"loss": float(sum(x.word for x in parts) / sum(x.tokens for x in parts))}
        if name != "loss":
            scores |= self._dev.scores(model, ("bleu", "chrf"))
            del scores["signatures"]
        best, sign = self.progress.best, -1 if name == "loss" else 1
        if self.kept[0] is None or sign * scores[name] >= sign * self.kept[0]:
            model, self.kept = dataclasses.replace(model, score=scores[name]), (scores[name], step)
            hosts.on_leader(lambda: save_model(self._folder, model))
        if best is None or sign * scores[name] >= sign * best:
            stalled = self.progress.since_best + 1 if scores[name] == best else 0
            self.progress = Progress(scores[name], step, stalled)
        else:
            self.progress.since_best += 1
        return {f"dev_{key}": value for key, value in scores.items()}


def _stored_choice(work: WorkFolder) -> tuple[float | None, int]:
    model = load_model(work.model) if work.has_model() else None
    return (model.score, model.step) if model else (None, 0)


@jax.jit
def _all_finite(params: Params) -> Bool[Array, ""]:
    return jnp.isfinite(sum(0 * x.sum() for x in jax.tree.leaves(params)))


def _batches(dev: HeldOut, settings: Settings) -> list[Batch]:
    lengths, share = np.array([Lengths.of(x) for x in dev.features]), own_share(settings)
    buckets = make_buckets(lengths, dataclasses.replace(settings.batch, buckets=_DEV_BUCKETS))
    return [
        share.collate(dev.features.__getitem__, members[start : start + rows], rows, capacity)
        for members, rows, capacity in buckets
        for start in range(0, len(members), rows)
    ]
