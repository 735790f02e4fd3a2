"""Scoring on the dev split, keeping the best model, and stopping early."""

import dataclasses
from pathlib import Path

import jax
import numpy as np

from amrjax.evaluation.held_out import HeldOut
from amrjax.features.batch import Batch, Lengths, collate
from amrjax.features.buckets import make_buckets
from amrjax.settings import Settings
from amrjax.storage.model_folder import Trained, save_model
from amrjax.training.step import Trainer

_DEV_BUCKETS = 2  # Each shape costs a compilation.


@dataclasses.dataclass
class Progress:
    """The best dev score, its step, and the evaluations since. Checkpoints hold this."""

    best: float | None = None
    best_step: int = 0
    since_best: int = 0


class Selector:
    def __init__(
        self, dev: HeldOut, trainer: Trainer, settings: Settings, folder: Path, progress: Progress
    ) -> None:
        self._dev, self._trainer, self._settings, self._folder = (
            dev,
            trainer,
            settings.train,
            folder,
        )
        self._batches = _batches(dev, settings)
        self.progress = progress

    @property
    def out_of_patience(self) -> bool:
        return 0 < self._settings.patience <= self.progress.since_best

    def evaluate(self, model: Trained) -> dict[str, float]:
        """The dev scores. The loss is under gold feedback, as in training; the rest use search."""
        parts = jax.device_get([self._trainer.measure(model.params, x) for x in self._batches])
        name = self._settings.select_by
        scores = {"loss": float(sum(x.word for x in parts) / sum(x.tokens for x in parts))}
        if name != "loss":
            scores |= self._dev.scores(model, ("bleu", "chrf"))
            del scores["signatures"]
        best, sign = self.progress.best, -1 if name == "loss" else 1
        if best is None or sign * scores[name] >= sign * best:  # Of equals, the later is kept.
            save_model(self._folder, model)
            stalled = self.progress.since_best + 1 if scores[name] == best else 0
            self.progress = Progress(scores[name], model.step, stalled)
        else:
            self.progress.since_best += 1
        return {f"dev_{key}": value for key, value in scores.items()}


def _batches(dev: HeldOut, settings: Settings) -> list[Batch]:
    lengths = np.array([Lengths.of(features) for features in dev.features])
    return [
        collate([dev.features[index] for index in members[start : start + rows]], rows, capacity)
        for members, rows, capacity in make_buckets(
            lengths, dataclasses.replace(settings.batch, buckets=_DEV_BUCKETS)
        )
        for start in range(0, len(members), rows)
    ]
