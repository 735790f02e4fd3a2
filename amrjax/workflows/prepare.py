"""Prepares a run's data splits, vocabulary and arrays, before training or at its start."""

from typing import Any, NamedTuple

from amrjax.backbones.registry import backbone_of, open_backbone
from amrjax.config.settings import Settings
from amrjax.datasets.prepare import Recipe, prepare_features
from amrjax.datasets.splits import Split, open_split
from amrjax.features.spec import FeatureSpec
from amrjax.features.store import FeatureStore
from amrjax.features.vocabulary import Vocabulary
from amrjax.storage.catalogue import with_pinned_backbone
from amrjax.storage.manifest import read_model_info
from amrjax.tasks.registry import task_of


class TrainingData(NamedTuple):
    """A run's splits, its vocabulary, and the arrays of its training examples."""

    train: Split
    dev: Split
    vocabulary: Vocabulary
    store: FeatureStore

    @property
    def splits(self) -> dict[str, dict[str, Any]]:
        """The description of each split's content."""
        return {"train": self.train.description, "dev": self.dev.description}


def prepare(settings: Settings, vocabulary: Vocabulary | None = None) -> TrainingData:
    """Reads the data splits, and turns the training examples into arrays.

    It uses `vocabulary` if given, or else the vocabulary of the model to fine-tune
    (`train.init_from`). With neither, it learns a new vocabulary.
    """
    if not vocabulary and settings.train.init_from:
        vocabulary = read_model_info(settings.train.init_from).vocabulary
    task = task_of(settings)
    pinned = with_pinned_backbone(settings.model)
    backbone = backbone_of(vocabulary) if vocabulary else open_backbone(pinned)
    # The test split is opened too, so that a mistake in it shows now and not after training.
    train, dev, _ = (open_split(task, name) for name in ("train", "dev", "test"))
    assert train and dev
    data, spec = settings.data, FeatureSpec.of(settings)
    recipe = Recipe(spec, backbone, data.max_words, task.aligns_target, data.repeats_by_prefix)
    return TrainingData(train, dev, *prepare_features(train, recipe, vocabulary))
