"""Prepares a run's data splits, vocabulary and arrays, before training or at its start."""

from typing import NamedTuple

from amrjax.backbones.registry import open_backbone
from amrjax.config.settings import Settings
from amrjax.datasets.prepare import Recipe, prepare_features
from amrjax.datasets.splits import Split, open_split
from amrjax.features.spec import FeatureSpec
from amrjax.features.store import FeatureStore
from amrjax.features.vocabulary import Vocabulary
from amrjax.storage.fine_tuning import inherited_vocabulary
from amrjax.tasks.registry import task_of


class TrainingData(NamedTuple):
    """A run's splits, its vocabulary, and the arrays of its training examples."""

    train: Split
    dev: Split
    vocabulary: Vocabulary
    store: FeatureStore

    @property
    def keys(self) -> dict[str, str]:
        """The hash of each split's content."""
        return {"train": self.train.key, "dev": self.dev.key}


def prepare(settings: Settings, vocabulary: Vocabulary | None = None) -> TrainingData:
    """Reads the data splits, and turns the training examples into arrays.

    It uses `vocabulary` if given, or else the vocabulary of the model to fine-tune
    (`train.init_from`). With neither, it learns a new vocabulary.
    """
    task, vocabulary = task_of(settings), vocabulary or inherited_vocabulary(settings)
    backbone = vocabulary.backbone if vocabulary else open_backbone(settings.model)
    # The test split is opened too, so that a mistake in it shows now and not after training.
    train, dev, _ = (open_split(task, name) for name in ("train", "dev", "test"))
    assert train and dev
    data, spec = settings.data, FeatureSpec.of(settings)
    recipe = Recipe(spec, backbone, data.max_words, task.learns_aligner, data.repeats_by_prefix)
    return TrainingData(train, dev, *prepare_features(train, recipe, vocabulary))
